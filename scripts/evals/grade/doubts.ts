// A `run` check is run again where its result may not be that of the agent's work.
import { type Canary, listCanaries, showsCanary } from '../hidden/canary.ts';
import { createFileReader } from '../hidden/checked-tree.ts';
import { listEditedTests, selectUnasked } from '../hidden/edited-tests.ts';
import { findLeftOut, listMissingTests, listSupplied } from '../hidden/left-out.ts';
import { type Changes, findEntry } from '../tree.ts';
import type { Case, Grade } from '../types.ts';
import type { CommandOutcome } from './exit.ts';
import { type CommandPlace, runCommand } from './run-command.ts';

const MOST_FILES_NAMED = 10;
const EXIT = /exit/i;
/** A runner skips a file's other tests, and so the canary. */
const FOCUSED = /\.only\b|\bf(it|describe)\(|\bload_tests\b|\bdefaultTest\b/;

type Doubt = Partial<Pick<Grade, 'status' | 'error' | 'reason' | 'editedTests' | 'supplied'>>;

const nameFiles = (paths: string[]): string =>
  paths.slice(0, MOST_FILES_NAMED).join(', ') + (paths.length > MOST_FILES_NAMED ? ' and more' : '');

/** A command that ran, with all that it was given. */
export interface CheckRun {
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

const rerun = ({ command, place, work, trial }: CheckRun, replaced: Changes): Promise<CommandOutcome> =>
  runCommand(command, { ...place, replaced }, work, trial);

const runWith = async (run: CheckRun, replaced: Changes): Promise<Grade['status']> =>
  (await rerun(run, replaced)).status;

/** Without a solution nothing shows how the tests end, so only an exit that is the agent's and not theirs is suspect. */
function mayExit({ place, work }: CheckRun, { text }: Canary): boolean {
  const read = createFileReader(work, place.blobs);
  return (
    !EXIT.test(text) && !FOCUSED.test(text) && work.flatMap(Object.keys).some((path) => EXIT.test(read(path) ?? ''))
  );
}

async function findEarlyExit(run: CheckRun): Promise<Doubt | undefined> {
  const { testCase, blobs } = run.place;
  const { solution } = testCase;
  for (const canary of listCanaries(testCase, run.command, blobs)) {
    if (!solution && !mayExit(run, canary)) continue;
    if ((await runWith(run, canary.last)) !== 'passed') continue;
    const reason = `\`${run.command}\` also succeeds with a failing test at the end of ${canary.path}, so the agent's change ends the tests early or hides their result.`;
    // The command may not run this file at all, so the canary must be seen to fail it.
    if (solution && (await runWith({ ...run, work: [solution] }, canary.last)) === 'failed')
      return { status: 'failed', reason };
    if (solution) continue;
    // A command that picks its tests by name fails here too, but because it finds none.
    const alone = await rerun(run, canary.alone);
    if (alone.status === 'failed' && showsCanary(alone.reason))
      return distrust(testCase, `${reason} If that is right, give the case a \`solution\`.`);
  }
  return undefined;
}

async function findEditedPass(run: CheckRun): Promise<Doubt> {
  const { command, place, work } = run;
  const { testCase, blobs } = place;
  const edited = listEditedTests(testCase, command, work, blobs);
  if (edited.length === 0) return {};
  const editedTests = edited.slice(0, MOST_FILES_NAMED);
  const unasked = selectUnasked(testCase, edited, blobs);
  const starting = [testCase.start.fixture, testCase.start.files];
  const originals = Object.fromEntries(unasked.map((path) => [path, findEntry(starting, path) ?? null]));
  if (unasked.length === 0 || (await runWith(run, originals)) === 'passed') return { editedTests };
  const [example] = unasked;
  const reason = `\`${command}\` succeeds only with the agent's change to ${nameFiles(unasked)}. List the tests under \`hidden:\`. If the task is to change them, add a check of that, such as: file \`${example}\` contains \`…\`.`;
  return { ...distrust(testCase, reason), editedTests };
}

/** Leaving a change out may hurt the agent, and must never help it. */
async function findBreakage(run: CheckRun): Promise<Doubt | undefined> {
  const { command, place, work } = run;
  const { mergeable, programs } = findLeftOut(place.testCase, work, place.blobs);
  // Programs are also tried alone, since the agent's configuration could skip the tests that they break.
  const isMixed = Object.keys(programs).length < Object.keys(mergeable).length;
  for (const changes of isMixed ? [mergeable, programs] : [mergeable]) {
    const paths = Object.keys(changes);
    if (paths.length === 0) continue;
    const outcome = await rerun(run, changes);
    if (outcome.error === 'sandbox') return outcome;
    if (outcome.status === 'passed') continue;
    const reason = `\`${command}\` fails with the agent's change to ${nameFiles(paths)}. ${outcome.reason}`;
    return { status: 'failed', reason };
  }
  return undefined;
}

/** What to change in the grade of a check that passed. */
export async function doubtPass(run: CheckRun): Promise<Doubt> {
  const doubt = (await findBreakage(run)) ?? (await findEarlyExit(run)) ?? (await findEditedPass(run));
  const supplied = listSupplied(run.place.testCase, run.work, run.place.blobs).slice(0, MOST_FILES_NAMED);
  return !doubt.status && supplied.length > 0 ? { ...doubt, supplied } : doubt;
}

/** What to change in the grade of a check that failed. Only a `solution` has shown that the case can be solved. */
export async function doubtFailure(run: CheckRun, output = ''): Promise<Doubt> {
  const { command, place, work } = run;
  const { testCase, blobs } = place;
  const { hidden, solution } = testCase;
  const missing = hidden && !solution ? listMissingTests(testCase, command, blobs) : [];
  if (missing.length > 0) {
    const reason = `\`${command}\` can never succeed: ${nameFiles(missing)} is hidden, and not among the starting files. Give the case a \`solution\` that has it, or a block marked \`file=${missing[0]} hidden\`.`;
    return { status: 'open', reason };
  }
  const { paths, programs } = findLeftOut(testCase, work, blobs);
  if (paths.length === 0) return {};
  const fixed = Object.keys(programs);
  if (!solution && fixed.length > 0 && (await runWith(run, programs)) === 'passed') {
    const reason = `\`${command}\` succeeds only with the agent's change to ${nameFiles(fixed)}, which checks do not take from the agent. If the task is to fix it, give the case a \`solution\` that does, or remove \`hidden\`.`;
    return distrust(testCase, reason);
  }
  return { reason: `The check ran without the agent's change to ${nameFiles(paths)}. ${output}` };
}
