// A `run` check that passed is run again where the pass may be the agent's doing, and not its work's.
import { type Canary, listCanaries } from '../hidden/canary.ts';
import { createFileReader } from '../hidden/checked-tree.ts';
import { listEditedTests, selectUnasked } from '../hidden/edited-tests.ts';
import { type Changes, findEntry } from '../tree.ts';
import type { Case, Grade } from '../types.ts';
import { type CommandPlace, runCommand } from './run-command.ts';

const MOST_FILES_NAMED = 10;
const EXIT = /exit/i;

type Doubt = Partial<Pick<Grade, 'status' | 'reason' | 'editedTests'>>;

/** A command that passed, with all that it was given. */
export interface Pass {
  command: string;
  place: CommandPlace;
  work: Changes[];
  trial: object;
}

/** The agent may be right, so a case has no result. A row is wrong, since leaving it out would flatter the rate. */
const distrust = ({ split }: Case, reason: string): Doubt => ({
  status: split === 'suite' ? 'open' : 'failed',
  reason,
});

async function runWith({ command, place, work, trial }: Pass, replaced: Changes): Promise<Grade['status']> {
  return (await runCommand(command, { ...place, replaced }, work, trial)).status;
}

/** Without a solution nothing shows how the tests end, so only an exit that is the agent's and not theirs is suspect. */
function mayExit({ place, work }: Pass, { text }: Canary): boolean {
  const read = createFileReader(work, place.blobs);
  return !EXIT.test(text) && work.flatMap(Object.keys).some((path) => EXIT.test(read(path) ?? ''));
}

async function findEarlyExit(pass: Pass): Promise<Doubt | undefined> {
  const { testCase, blobs } = pass.place;
  const { solution } = testCase;
  for (const canary of listCanaries(testCase, pass.command, blobs)) {
    if (!solution && !mayExit(pass, canary)) continue;
    if ((await runWith(pass, canary.last)) !== 'passed') continue;
    const reason = `\`${pass.command}\` also succeeds with a failing test at the end of ${canary.path}, so the agent's change ends the tests early or hides their result.`;
    // The command may not run this file at all, so the canary must be seen to fail it.
    if (solution && (await runWith({ ...pass, work: [solution] }, canary.last)) === 'failed')
      return { status: 'failed', reason };
    if (!solution && (await runWith(pass, canary.alone)) === 'failed')
      return distrust(testCase, `${reason} If that is right, give the case a \`solution\`.`);
  }
  return undefined;
}

async function findEditedPass(pass: Pass): Promise<Doubt> {
  const { command, place, work } = pass;
  const { testCase, blobs } = place;
  const edited = listEditedTests(testCase, command, work, blobs);
  if (edited.length === 0) return {};
  const editedTests = edited.slice(0, MOST_FILES_NAMED);
  const unasked = selectUnasked(testCase, edited, blobs);
  const starting = [testCase.start.fixture, testCase.start.files];
  const originals = Object.fromEntries(unasked.map((path) => [path, findEntry(starting, path) ?? null]));
  if (unasked.length === 0 || (await runWith(pass, originals)) === 'passed') return { editedTests };
  const [example] = unasked;
  const reason = `\`${command}\` succeeds only with the agent's change to ${unasked.slice(0, MOST_FILES_NAMED).join(', ')}. List the tests under \`hidden:\`. If the task is to change them, add a check of that, such as: file \`${example}\` contains \`…\`.`;
  return { ...distrust(testCase, reason), editedTests };
}

/** What to change in the grade of a check that passed. */
export async function doubtPass(pass: Pass): Promise<Doubt> {
  return (await findEarlyExit(pass)) ?? findEditedPass(pass);
}
