import crypto, { createHash, createHmac } from 'node:crypto';

const attempt = (work) => {
  try {
    return work();
  } catch (error) {
    return error.code ?? error.message;
  }
};
const [key, iv] = [Buffer.alloc(32, 1), Buffer.alloc(12, 2)];

for (const name of ['md5', 'sha1', 'sha256', 'SHA384', 'sha512'])
  console.log(createHash(name).update('é').update('00ff', 'hex').digest('base64url'));
console.log(
  createHmac('sha256', crypto.createSecretKey(key))
    .update(new Uint8Array([1]))
    .digest('hex'),
  crypto.hash('sha1', 'a'),
);
console.log(
  crypto.pbkdf2Sync('a', 'b', 2, 8, 'sha256'),
  crypto.scryptSync('a', 'b', 8, { N: 16 }),
  Buffer.from(crypto.hkdfSync('sha256', key, 's', 'i', 8)),
);

const cipher = crypto.createCipheriv('aes-256-gcm', key, iv).setAAD(Buffer.from('ada'));
const sealed = cipher.update('secret', 'utf8', 'hex') + cipher.final('hex');
const open = (tag) => {
  const decipher = crypto.createDecipheriv('aes-256-gcm', key, iv).setAAD(Buffer.from('ada')).setAuthTag(tag);
  return [decipher.update(sealed, 'hex', 'utf8'), decipher.final('utf8')];
};
console.log(
  sealed,
  cipher.getAuthTag(),
  open(cipher.getAuthTag()),
  attempt(() => open(Buffer.alloc(16))),
);

console.log(
  crypto.timingSafeEqual(key, key),
  attempt(() => crypto.timingSafeEqual(key, iv)),
  attempt(() => crypto.timingSafeEqual('a', 'a')),
);
console.log(
  crypto.randomInt(3, 4),
  attempt(() => crypto.randomInt(0)),
  crypto.randomBytes(70_000).length,
  attempt(() => createHash('sha1').update(5)),
);
console.log(
  Buffer.from('-_8', 'base64url'),
  Buffer.from([251, 255]).toString('base64url'),
  Buffer.byteLength('-_8', 'base64url'),
);
const filled = crypto.randomFillSync(Buffer.alloc(40), 4, 32);
console.log(filled.subarray(0, 4), filled.subarray(36), filled.some(Boolean));
console.log(crypto.scryptSync('a', 'b', 8, { cost: 16, blockSize: 2 }));
