// What `workbook/ciphers.py` asks for. Bytes cross in hex.
import { gcm } from '@noble/ciphers/aes.js';
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';

type Bytes = Uint8Array<ArrayBuffer>;

/** Null if the data is not authentic. */
function applying(direction: 'encrypt' | 'decrypt') {
  return (parts: string[]) => {
    const [key, nonce, data, associated] = parts.map(hexToBytes) as [Bytes, Bytes, Bytes, Bytes];
    try {
      return bytesToHex(gcm(key, nonce, associated)[direction](data));
    } catch {
      return null;
    }
  };
}

export const ciphers = {
  encrypt: applying('encrypt'),
  decrypt: applying('decrypt'),
};
