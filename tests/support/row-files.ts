// The greeter as a reader of invoices, each in a file of its own.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { briefOf, suiteOf } from './greeter.ts';
import { put } from './pack.ts';

export const FILE_SECTION = '## Examples\n\n> Read {{File}} now.\n\n- reply is `{{Total}}`\n';

export const readerFiles = ({ brief = {}, section = FILE_SECTION, keys = '' } = {}) => ({
  'design-brief.md': briefOf('greeter', { goal: 85, ...brief }),
  'evals/test-cases.md': suiteOf({ keys: `scores: false\n${keys}`, more: section }),
});

const noise = (seed, length) => createHash('shake256', { outputLength: length }).update(String(seed)).digest();
const inventWord = (seed) => String.fromCharCode(...noise(seed, 7).map((byte) => 97 + (byte % 26)));

/** No two have a word in common, but for the line with the total. */
export function makeInvoice(number, length = 24) {
  const words = Array.from({ length }, (_, at) => inventWord(`${number} ${at}`));
  const total = `${300 + number}.50`;
  const content = `${words.slice(0, 12).join(' ')}\n${words.slice(12).join(' ')}\nTotal ${total}\n`;
  return { name: `${inventWord(number)}.txt`, content, total };
}

export const makeInvoices = (amount, from = 0) => Array.from({ length: amount }, (_, at) => makeInvoice(from + at));

/** A grey PNG of noise, which does not compress. */
export function makeScan(number, width = 8, height = 8) {
  const pack = (type, data) => {
    const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    chunk.writeUInt32BE(data.length);
    chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
    return chunk;
  };
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const pixels = noise(number, (width + 1) * height);
  for (let line = 0; line < height; line++) pixels[line * (width + 1)] = 0;
  const chunks = [pack('IHDR', header), pack('IDAT', deflateSync(pixels, { level: 0 })), pack('IEND', Buffer.alloc(0))];
  const content = Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), ...chunks]);
  return { name: `${inventWord(number)}.png`, content, total: `${300 + number}.50` };
}

/** Writes `inbox/` and `answers.csv` in `dir`. `cell` is how the table names a file. */
export function putInvoices(dir, invoices) {
  const lines = [];
  for (const { name, content, cell = name, total } of invoices) {
    if (name) put(join(dir, 'inbox', name), content);
    lines.push(`${cell},${total}\n`);
  }
  put(join(dir, 'answers.csv'), `File,Total\n${lines.join('')}`);
}
