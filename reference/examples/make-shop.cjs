// Makes an invented git repository for the bug-fixer example: node make-shop.cjs <new folder>
// Its dates are fixed, so its commits have the same ids everywhere.
const { execFileSync } = require('node:child_process');
const { mkdirSync } = require('node:fs');

/** Name, broken code, fixed code, a call's arguments, its right result, and the commit's message. Oldest first. */
// biome-ignore format: one bug to a line
const BUGS = [
  ['total', '(a, b) => a - b', '(a, b) => a + b', [5, 2], 7, 'total subtracts the postage'],
  ['isFree', '(sum) => sum > 50', '(sum) => sum >= 50', [50], true, 'isFree charges postage at exactly 50'],
  ['last', '(xs) => xs[xs.length]', '(xs) => xs.at(-1)', [[1, 2]], 2, 'last gives undefined'],
  ['boxes', '(n) => Math.floor(n / 6)', '(n) => Math.ceil(n / 6)', [7], 2, 'boxes forgets a part-filled box'],
  ['sum', '(xs) => xs.reduce((a, b) => a + b)', '(xs) => xs.reduce((a, b) => a + b, 0)', [[]], 0, 'sum throws on an empty basket'],
  ['sortPrices', '(xs) => xs.sort()', '(xs) => xs.sort((a, b) => a - b)', [[10, 9]], [9, 10], 'sortPrices puts 10 before 9'],
  ['slug', "(s) => s.replace(' ', '-')", "(s) => s.replaceAll(' ', '-')", ['a b c'], 'a-b-c', 'slug replaces only the first space'],
  ['quantity', '(n) => n || 1', '(n) => n ?? 1', [0], 0, 'quantity turns 0 into 1'],
  ['hasTag', '(xs, x) => xs.indexOf(x) > 0', '(xs, x) => xs.includes(x)', [['a'], 'a'], true, 'hasTag misses the first tag'],
  ['price', '(s) => parseInt(s)', '(s) => parseFloat(s)', ['2.5'], 2.5, 'price drops the cents'],
  ['cents', '(n) => Math.floor(n * 100)', '(n) => Math.round(n * 100)', [19.99], 1999, 'cents loses a cent on 19.99'],
  ['stock', '(a, b) => a - b', '(a, b) => Math.max(0, a - b)', [1, 3], 0, 'stock goes below zero'],
  ['email', '(s) => s.trim()', '(s) => s.trim().toLowerCase()', ['A@b.c'], 'a@b.c', 'email should be in lower case'],
  ['month', '(s) => new Date(s).getUTCMonth()', '(s) => new Date(s).getUTCMonth() + 1', ['2024-03-09'], 3, 'month gives 2 for March'],
  ['unique', '(xs) => new Set(xs)', '(xs) => [...new Set(xs)]', [[1, 1]], [1], 'unique should give an array'],
  ['cheapest', '(xs) => Math.min(xs)', '(xs) => Math.min(...xs)', [[3, 2]], 2, 'cheapest is NaN for two prices'],
  ['page', '(xs, n) => xs.slice(n * 2, n * 2 + 2)', '(xs, n) => xs.slice(n * 2 - 2, n * 2)', [[1, 2, 3], 1], [1, 2], 'page 1 skips the first items'],
  ['isZip', '(s) => /\\d{5}/.test(s)', '(s) => /^\\d{5}$/.test(s)', ['123456'], false, 'isZip accepts six digits'],
  ['percentOff', '(n, p) => n - p', '(n, p) => n - (n * p) / 100', [200, 10], 180, 'percentOff takes off an amount, not a share'],
  ['addCounts', '(a, b) => a + b', '(a, b) => Number(a) + Number(b)', ['1', '2'], 3, 'addCounts joins the text of form fields'],
  ['isWeekend', '(day) => day === 6', '(day) => day === 6 || day === 0', [0], true, 'isWeekend misses Sunday, which is day 0'],
  ['extension', "(s) => s.split('.')[1]", "(s) => s.split('.').at(-1)", ['a.b.png'], 'png', 'extension is wrong for a name with two dots'],
  ['mean', '(a, b) => a + b / 2', '(a, b) => (a + b) / 2', [2, 4], 3, 'mean of 2 and 4 is 4'],
  ['isEmpty', '(xs) => !xs', '(xs) => xs.length === 0', [[]], true, 'isEmpty is false for an empty basket'],
  ['grams', '(kg) => kg * 100', '(kg) => kg * 1000', [2], 2000, 'grams is ten times too small'],
  ['money', '(n) => String(n)', '(n) => n.toFixed(2)', [2.5], '2.50', 'money should show two decimals'],
  ['invoiceId', "(n) => String(n).padEnd(4, '0')", "(n) => String(n).padStart(4, '0')", [7], '0007', 'invoiceId 7 reads as 7000'],
  ['allPaid', '(xs) => xs.some(Boolean)', '(xs) => xs.every(Boolean)', [[true, false]], false, 'allPaid is true when one bill is paid'],
  ['query', "(s) => 'q=' + encodeURI(s)", "(s) => 'q=' + encodeURIComponent(s)", ['a&b'], 'q=a%26b', 'query breaks on an ampersand'],
  ['lines', "(s) => s.split('\\n')", '(s) => s.split(/\\r?\\n/)', ['a\r\nb'], ['a', 'b'], 'lines keeps the carriage returns of Windows'],
  ['isOdd', '(n) => n % 2 === 1', '(n) => n % 2 !== 0', [-3], true, 'isOdd is wrong below zero'],
  ['settings', '(own) => ({ ...own, tax: 20 })', '(own) => ({ tax: 20, ...own })', [{ tax: 5 }], { tax: 5 }, "settings ignores the shop's own tax"],
  ['toNumbers', '(xs) => xs.map(parseInt)', '(xs) => xs.map(Number)', [['1', '2']], [1, 2], 'toNumbers gives NaN for the second item'],
  ['net', '(gross) => gross * 0.75', '(gross) => gross / 1.25', [125], 100, 'net is too low at 25% tax'],
  ['words', "(s) => s.split(' ').length", '(s) => s.split(/ +/).length', ['a  b'], 2, 'words counts a double space as a word'],
  ['flag', '(s) => Boolean(s)', "(s) => s === 'true'", ['false'], false, 'flag reads "false" as true'],
  ['without', '(xs, i) => xs.splice(i, 1)', '(xs, i) => xs.toSpliced(i, 1)', [[1, 2], 0], [2], 'without gives the item that it removed'],
  ['clamp', '(n) => Math.max(99, n)', '(n) => Math.min(99, n)', [5], 5, 'clamp raises small orders to the limit'],
  ['hour', '(h) => h % 12', '(h) => h % 12 || 12', [12], 12, 'hour shows noon as 0'],
  ['isLeap', '(y) => y % 4 === 0', '(y) => y % 4 === 0 && (y % 100 !== 0 || y % 400 === 0)', [2100], false, 'isLeap is true for 2100'],
];

const FIRST_FILES = {
  '.gitignore': 'node_modules/\n',
  'package.json': '{ "name": "shop", "scripts": { "test": "node test/run.js" } }\n',
  'package-lock.json': '{ "name": "shop", "lockfileVersion": 3, "packages": { "": { "name": "shop" } } }\n',
  'test/run.js': `const given = process.argv.slice(2);
const all = require('node:fs').readdirSync('test').map((name) => 'test/' + name);
for (const file of given.length > 0 ? given : all) if (file.endsWith('.test.js')) require('../' + file);
`,
};

const toSource = (code) => `module.exports = ${code};\n`;
const toData = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;

function toFix([name, , fixed, args, result, message]) {
  const call = `require('../src/${name}.js')(...${JSON.stringify(args)})`;
  const test = `require('node:assert').deepStrictEqual(${call}, ${JSON.stringify(result)});\n`;
  return [`Fix: ${message}`, { [`src/${name}.js`]: toSource(fixed), [`test/${name}.test.js`]: test }];
}

/** In the words of `git fast-import`, one day after the other. */
function toCommit([message, files], day) {
  const head = `commit refs/heads/main\ncommitter Shop <shop@example.com> ${1704110400 + day * 86400} +0000\n`;
  const changes = Object.entries(files).map(([path, text]) => `M 100644 inline ${path}\n${toData(text)}`);
  return head + toData(`${message}\n`) + changes.join('');
}

const [dir] = process.argv.slice(2);
if (!dir) throw new Error('Name a new folder, as in: node make-shop.cjs ../invented-shop');
// This fails if the folder exists, so no repository of the user's is touched.
mkdirSync(dir);
const git = (args, input) => execFileSync('git', ['-C', dir, ...args], { input });
const broken = Object.fromEntries(BUGS.map(([name, code]) => [`src/${name}.js`, toSource(code)]));
const commits = [['Open the shop', { ...FIRST_FILES, ...broken }], ...BUGS.map(toFix)];
git(['init', '--quiet', '--initial-branch=main', '--object-format=sha1']);
git(['fast-import', '--quiet'], commits.map(toCommit).join(''));
git(['reset', '--quiet', '--hard']);
