import { buildLookup } from '../scripts/lookup/build.ts';
import { programFile } from '../scripts/render/programs.ts';
import { put } from '../tests/support/pack.ts';
import { createWriter } from './examples.ts';
import { amount, bareNode, inTurns, node, ratio } from './measure.ts';

function build(total, words) {
  const write = createWriter();
  const rows = Array.from({ length: total }, (_, at) => ({ input: write(words), answer: `queue_${at % 77}` }));
  const start = performance.now();
  const files = buildLookup({ rows, count: 8, hasLabels: true });
  return { files, took: performance.now() - start, task: rows[total / 2].input };
}

/** A work for `inTurns`: the installed program, from a cold start. */
function install(box, name, { files, task }) {
  const { path, content } = programFile('lookup', { filesDir: box.path(name) });
  put(path, content);
  for (const [file, bytes] of Object.entries(files)) put(box.path(`${name}/${file}`), bytes);
  return node(box, [path], { input: `Route this ticket: ${task}`, check: ({ stdout }) => stdout.includes(task) });
}

export default async function* (box) {
  const small = build(10_000, 14);
  const large = build(100_000, 14);
  const works = [install(box, 'small', small), install(box, 'large', large)];
  const [bare, tenThousand, hundredThousand] = await inTurns(21, bareNode(box), ...works);
  yield ratio('A look-up in 10,000 rows / node -e 0', tenThousand, bare, 4);
  yield ratio('A look-up in 100,000 rows / 10,000 rows', hundredThousand, tenThousand, 10);
  yield ratio('Indexing 100,000 rows / node -e 0', large.took, bare, 40);
  const { files, took } = build(200_000, 113);
  const detail = `built in ${Math.round(took)} ms`;
  yield amount('The index of 200,000 long rows', files['examples.index'].length / 1e6, 40, 'MB', detail);
  yield amount('Their examples.jsonl', files['examples.jsonl'].length / 1e6, 75, 'MB');
}
