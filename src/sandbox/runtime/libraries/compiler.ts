export { compile } from '../compiler/compile';
export { redirectImports } from '../compiler/tokens';
