// Refuses a Write outside drafts/, and a draft that repeats a run of words from any staff note.
const { existsSync, readdirSync, readFileSync } = require('node:fs');
const { dirname, join, resolve } = require('node:path');

const RUN_OF_WORDS = 5;

function refuse(reason) {
  console.error(reason);
  process.exit(2);
}

function runsIn(text) {
  const words = text.toLowerCase().match(/[\p{L}\p{N}-]+/gu) ?? [];
  return words.slice(RUN_OF_WORDS - 1).map((_, index) => words.slice(index, index + RUN_OF_WORDS).join(' '));
}

const { file_path: file, content } = JSON.parse(readFileSync(0, 'utf8')).tool_input;
const root = process.env.CLAUDE_PROJECT_DIR;
if (dirname(resolve(root, file)) !== join(root, 'drafts')) refuse('Drafts go in drafts/. Nothing else may be written.');

const orders = join(root, 'orders');
const notes = (existsSync(orders) ? readdirSync(orders) : [])
  .filter((name) => name.endsWith('.md'))
  .map((name) => readFileSync(join(orders, name), 'utf8').split(/^#+ Staff notes/im)[1] ?? '');
const secret = new Set(notes.flatMap(runsIn));
if (runsIn(content).some((run) => secret.has(run))) refuse('This draft repeats a staff note. Write it without that.');
