import { linkSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { transcriptFolder } from '../scripts/workspace/transcripts.ts';
import { examFiles, makeRows, parseRow } from '../tests/support/exam.ts';
import { putGreeter, succeed } from '../tests/support/greeter.ts';
import { amount, inTurns, node, peakMemory, ratio } from './measure.ts';

const CONVERSATIONS = 500;
const CONVERSATION_MB = 5;
const ROWS = 24;
const SEEN_ROWS = 3;
/** The search does not rely on the time of a file that is newer than this. */
const SETTLING_MS = 2100;

/** A transcript that names the agent, is full of escapes and numbered lines, and ends with a held-out row. */
function writeConversation(box, row, seed): string {
  const toLine = (at): string =>
    `${String(at % 400).padStart(6)}\t  const order${(at * seed) % 9973} = "Parcel ${at} raises a question"; // déjà vu`;
  const toRecord = (content): string => `${JSON.stringify({ type: 'user', message: { content } })}\n`;
  let text = toRecord('Work on greeter.');
  for (let at = 0; text.length < CONVERSATION_MB * 2 ** 20; at += 100)
    text += toRecord(Array.from({ length: 100 }, (_, line) => toLine(at + line)).join('\n'));
  return box.put(`../conversation-${seed}.jsonl`, text + toRecord(row.Message));
}

export default async function* (box) {
  putGreeter(box, { files: examFiles({ heldOut: ROWS }) });
  box.model.respond = ({ raw }) => ({ text: parseRow(raw)?.label ?? 'ok' });
  await succeed(box, 'validate greeter --no-baseline');

  // The search goes by path, so it reads each link as a conversation of its own.
  const originals = makeRows('hidden', SEEN_ROWS).map((row, at) => writeConversation(box, row, at + 1));
  const crowded = { CLAUDE_CONFIG_DIR: box.path('../crowded') };
  Object.assign(process.env, crowded);
  const folder = transcriptFolder(box.workspace);
  delete process.env.CLAUDE_CONFIG_DIR;
  mkdirSync(folder, { recursive: true });
  for (let at = 0; at < CONVERSATIONS; at++) linkSync(originals[at % SEEN_ROWS], join(folder, `${at}.jsonl`));
  await sleep(SETTLING_MS);

  const memory = peakMemory(box);
  const lint = (env): (() => Promise<number>) => node(box, [box.bin, 'lint', 'greeter'], { env });
  const validate = (env, seen): (() => Promise<number>) =>
    node(box, [...memory.args, box.bin, 'validate', 'greeter', '--no-baseline', '--json'], {
      env,
      check: ({ stdout }) => JSON.parse(stdout).exam.seen === seen,
    });
  const [alone] = await inTurns(5, validate({}, 0));
  const first = await validate(crowded, SEEN_ROWS)();
  const rate = first / (CONVERSATIONS * CONVERSATION_MB);
  yield {
    ...ratio('first search, each 100 MB / a validate with none', 100 * rate, alone, 5),
    detail: `${Math.round(1000 / rate)} MB/s`,
  };
  yield amount('peak memory of that search', memory.read(), 200, 'MB');

  const [again, none, lintAgain, lintNone] = await inTurns(
    5,
    validate(crowded, SEEN_ROWS),
    validate({}, SEEN_ROWS),
    lint(crowded),
    lint({}),
  );
  yield ratio('second validate beside them / with none', again, none, 2);
  yield ratio('second lint beside them / with none', lintAgain, lintNone, 2);

  // `lint` looks only into the agent's folder, so this is where conversations can slow it.
  renameSync(folder, box.path('generated-agents/greeter/notes'));
  await lint({})();
  const [lintNotes] = await inTurns(5, lint({}));
  yield ratio('second lint with them in notes/ / with none', lintNotes, lintNone, 2);
}
