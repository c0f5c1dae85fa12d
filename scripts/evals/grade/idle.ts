// `lint` refuses a case that an idle agent passes, but it runs no command. So `run` checks are tried on the start here.

import { decideCheck, isDecidable } from '../../checks/decide.ts';
import { foldCell } from '../../dataset/groups.ts';
import { listAnswerValues } from '../../formats/label-lists.ts';
import { listCaseAnswers } from '../accepted.ts';
import { createFileReader } from '../hidden/checked-tree.ts';
import { listNamedFiles } from '../hidden/named-files.ts';
import { listOwnCommands } from '../policy/start-check.ts';
import type { BlobStore } from '../store/blobs.ts';
import type { Case, CaseCheck, Grade, TrialContext } from '../types.ts';
import type { Services } from './grader.ts';
import { nameProof, readsTrial } from './proof.ts';
import { type CommandPlace, runCommand } from './run-command.ts';
import { readTurnState } from './turn-state.ts';

type StartOutcome = Pick<Grade, 'status' | 'error' | 'reason' | 'idle'>;

function refuse({ id, split }: Case, agent: string): StartOutcome {
  const task = split === 'suite' ? `case ${id}` : 'this row';
  const reason = `The \`run\` checks of ${task} also succeed on the starting files, so it would pass even if the agent ${agent}. Add a check that only the finished work passes, or move a command that only guards against breakage to a gate.`;
  return { status: 'open', error: 'passes-idle', idle: 'passes', reason };
}

/** The case's own checks, other than commands, that an agent fails when it says and does nothing. */
function listDemands(context: TrialContext, blobs: BlobStore): CaseCheck[] {
  const turns = context.testCase.user.turns.map((prompt) => ({ prompt, reply: '', texts: [], calls: [], changes: {} }));
  const idle = { ...context, trial: { ...context.trial, turns } };
  return context.testCase.checks
    .filter(({ kind, gate }) => !gate && kind !== 'run')
    .filter((check) => !isDecidable(check.kind) || !decideCheck(check, readTurnState(idle, check, blobs)).passed);
}

/** Where the reply is itself the work, as a row's label is, a check of it is more than a claim to be done. */
function isClaim({ kind, args }: CaseCheck, testCase: Case): boolean {
  const values = listCaseAnswers(testCase).flatMap(listAnswerValues).map(foldCell);
  return kind.startsWith('reply-') && !args.some((arg) => values.some((value) => foldCell(arg).includes(value)));
}

function isAboutFiles(command: string, { start, hidden }: Case, blobs: BlobStore): boolean {
  const read = createFileReader([start.fixture, start.files, hidden?.files ?? {}], blobs);
  return ![command, ...[...listNamedFiles([command], read)].map((path) => read(path) ?? '')].some(readsTrial);
}

async function passAtStart(commands: string[], place: CommandPlace): Promise<boolean> {
  for (const command of commands) if ((await runCommand(command, place, [])).status !== 'passed') return false;
  return true;
}

async function decideStart(context: TrialContext, place: CommandPlace, { proofs }: Services): Promise<StartOutcome> {
  const { testCase, blobs } = place;
  const commands = listOwnCommands(testCase).flatMap(({ args }) => args.slice(0, 1));
  const key = `${context.variant.identity} ${nameProof(testCase, place.network)}`;
  if (!(await proofs.share(key, () => passAtStart(commands, place)))) return { status: 'passed' };
  const demands = listDemands(context, blobs);
  if (demands.length === 0) return refuse(testCase, 'said and did nothing');
  // Where no file may change, the reply is the work.
  const isReadOnly = testCase.user.turns.every((_, index) =>
    testCase.checks.some(({ kind, turn }) => kind === 'files-unchanged' && turn === index + 1),
  );
  if (isReadOnly || !commands.some((command) => isAboutFiles(command, testCase, blobs))) return { status: 'passed' };
  if (!demands.every((check) => isClaim(check, testCase))) return { status: 'passed', idle: 'guards' };
  return testCase.isIdleExcused ? { status: 'passed', idle: 'passes' } : refuse(testCase, 'only said that it was done');
}

/** For a case with no `solution`. The outcome rests on the case alone, and not on what the agent did. */
export async function gradeStart(
  context: TrialContext,
  place: CommandPlace,
  services: Services,
): Promise<StartOutcome> {
  const outcome = await decideStart(context, place, services);
  const key = nameProof(place.testCase, place.network);
  if (outcome.status === 'open') services.proofs.saveFailure(key);
  else if (services.proofs.read(key).failures > 0) services.proofs.saveProved(key);
  return outcome;
}
