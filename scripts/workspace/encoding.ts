// Keeps text from cat, grep, strings, zcat and base64. The key is no secret: a teammate's clone must open the file.
import { crypto, zlib } from './lazy.ts';

/** The NUL makes git treat the file as binary. */
const MAGIC = Buffer.from('\0agentspawn\x01');
const KEY = Buffer.from('not a secret, but hard to glance');
const CIPHER = 'aes-256-ctr';
const DIGEST_BYTES = 16;

const digest = (bytes: Buffer): Buffer =>
  crypto().createHash('sha256').update(bytes).digest().subarray(0, DIGEST_BYTES);

/** The same input gives the same bytes. Its digest is both the cipher's IV and the test for damage. */
export function encode(plain: Buffer | string, isCompressed = false): Buffer {
  const packed = zlib().deflateRawSync(plain, isCompressed ? { level: 0 } : {});
  const iv = digest(packed);
  return Buffer.concat([MAGIC, iv, crypto().createCipheriv(CIPHER, KEY, iv).update(packed)]);
}

/** Nothing when the bytes are damaged, or did not come from `encode`. */
export function decode(encoded: Buffer): Buffer | undefined {
  const start = MAGIC.length + DIGEST_BYTES;
  if (encoded.length <= start || !encoded.subarray(0, MAGIC.length).equals(MAGIC)) return undefined;
  const iv = encoded.subarray(MAGIC.length, start);
  const packed = crypto().createDecipheriv(CIPHER, KEY, iv).update(encoded.subarray(start));
  return digest(packed).equals(iv) ? zlib().inflateRawSync(packed) : undefined;
}
