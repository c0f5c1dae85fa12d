// Makes invented invoices and their answers for the invoice-reader example: node make-invoices.cjs <new folder>
// It draws the images with the pack's own packages, so run it where it lies.
const { mkdirSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { initWasm, Resvg } = require('@resvg/resvg-wasm');

const COUNT = 60;
const PLACES = 'Harrow Juniper Kestrel Larch Marlow Nettle Osprey Pebble Quarry Rowan Sorrel'.split(' ');
const TRADES = ['Wheelworks', 'Cycle Parts', 'Tool Supply', 'Components', 'Wholesale'];
const GOODS = 'chains saddles pedals tyres spokes mudguards pumps helmets locks lamps grips racks rims'.split(' ');
const COLOURS = 'black silver red green blue white amber'.split(' ');

let seed = 2026;
/** The same numbers on every run, so that the invoices are the same everywhere. */
function draw(below) {
  seed = (seed * 48271) % 2147483647;
  return seed % below;
}
const pick = (list) => list[draw(list.length)];
const showMoney = (cents) => (cents / 100).toLocaleString('en-GB', { minimumFractionDigits: 2 });
const showDay = (day) => new Date(Date.UTC(2026, 0, day)).toLocaleDateString('en-GB', { timeZone: 'UTC' });

function inventInvoice() {
  const vendor = `${pick(PLACES)} ${pick(TRADES)}`;
  const number = String(100 + draw(9000)).padStart(6, '0');
  const day = 1 + draw(300);
  const items = Array.from({ length: 3 + draw(3) }, () => ({
    text: `${2 + draw(30)} ${pick(COLOURS)} ${pick(GOODS)}`,
    cents: 5 * (200 + draw(9000)),
  }));
  const net = items.reduce((sum, { cents }) => sum + cents, 0);
  const total = showMoney(net + net / 5);
  const lines = [
    vendor,
    `Invoice ${number} to Spoke & Sprocket`,
    `Issued ${showDay(day)}, due ${showDay(day + 30)}`,
    ...items.map(({ text, cents }) => `${text}: ${showMoney(cents)}`),
    `Net ${showMoney(net)}, tax ${showMoney(net / 5)}`,
    `To pay ${total}`,
  ];
  return { answers: [vendor, number, showDay(day), total], lines };
}

const toText = (lines) => `${lines.join('\n')}\n`;

function toEmail(lines) {
  const head = [`From: ${lines[0]} <accounts@supplier.example>`, 'To: books@shop.example', 'Subject: Our invoice'];
  return [...head, 'Content-Type: text/plain; charset=utf-8', '', ...lines, ''].join('\r\n');
}

/** One page in a font that every reader has. No line holds a bracket or a backslash, so none needs escaping. */
function toPdf(lines) {
  const text = `BT /F1 12 Tf 18 TL 30 270 Td ${lines.map((line) => `(${line}) '`).join(' ')} ET`;
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 >>',
    '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 420 298] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>',
    `<< /Length ${text.length} >>\nstream\n${text}\nendstream`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
  ];
  let body = '%PDF-1.4\n';
  let index = 'xref\n0 6\n0000000000 65535 f \n';
  for (const [at, object] of objects.entries()) {
    index += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  return `${body}${index}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`;
}

function toPng(lines) {
  const rows = lines.map((line, at) => `<text x="20" y="${34 + 26 * at}">${line.replaceAll('&', '&amp;')}</text>`);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="440" height="290" font-size="17">${rows.join('')}</svg>`;
  const font = readFileSync(require.resolve('@fontsource/inter/files/inter-latin-400-normal.woff2'));
  return new Resvg(svg, { background: 'white', font: { fontBuffers: [font] } }).render().asPng();
}

const FORMS = Object.entries({ txt: toText, eml: toEmail, pdf: toPdf, png: toPng });

async function main(folder) {
  if (!folder) throw new Error('Name a new folder: node make-invoices.cjs ../invented-invoices');
  // This fails if the folder exists, so nothing is overwritten.
  mkdirSync(folder);
  mkdirSync(join(folder, 'files'));
  await initWasm(readFileSync(require.resolve('@resvg/resvg-wasm/index_bg.wasm')));
  const table = ['File,Vendor,Number,Date,Total'];
  for (let at = 0; at < COUNT; at++) {
    const { answers, lines } = inventInvoice();
    const [extension, format] = FORMS[at % FORMS.length];
    const name = `invoice-${String(at + 1).padStart(2, '0')}.${extension}`;
    writeFileSync(join(folder, 'files', name), format(lines));
    table.push([name, ...answers].map((cell) => `"${cell}"`).join(','));
  }
  writeFileSync(join(folder, 'answers.csv'), toText(table));
}

main(process.argv[2]).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
