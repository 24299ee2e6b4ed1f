export { cryptoModule } from '../node/crypto';
