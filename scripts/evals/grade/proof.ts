// Whether a case's `run` checks tell finished work from none. This calls no model, and no trial has a part in it.
import { TrialError } from '../../backends/scheduler.ts';
import { hashValue } from '../../workspace/hash.ts';
import { hashFixture } from '../cells.ts';
import { createProtectionTest, listCommands } from '../hidden/checked-tree.ts';
import { findStartCheck, listOwnCommands } from '../policy/start-check.ts';
import type { ProofStore } from '../store/proofs.ts';
import type { Case, CellAddress } from '../types.ts';
import type { Services } from './grader.ts';
import { type CommandPlace, runCommand } from './run-command.ts';

export type Proof =
  | { status: 'proved' }
  /** No check fails on the starting files. `isFixProtected`: checks get the solution's whole change, whatever the agent does. */
  | { status: 'passes-idle'; isFixProtected?: boolean }
  /** `unsolved`: a check fails with the solution. `no-result`: it could not run or finish, or the set-up failed. */
  | { status: 'unsolved' | 'no-result'; command: string; reason: string };

/** No commit can pass or fail a command that is about the reply or the calls. */
export const readsTrial = (command: string): boolean => command.includes('AGENTSPAWN_TRIAL');

async function proveCommands(place: CommandPlace): Promise<Proof> {
  const { testCase, blobs } = place;
  const { solution = {} } = testCase;
  for (const command of listCommands(testCase).filter((one) => !readsTrial(one))) {
    const { status, reason = '' } = await runCommand(command, place, [solution]);
    if (status !== 'passed') return { status: status === 'failed' ? 'unsolved' : 'no-result', command, reason };
  }
  const own = listOwnCommands(testCase).flatMap(({ args }) => args.slice(0, 1));
  for (const command of new Set(own.filter((one) => !readsTrial(one)))) {
    // It ran with the solution, so a hang or a crash here is the bug's doing.
    const { status, error, reason = '' } = await runCommand(command, place, []);
    if (error === 'sandbox') return { status: 'no-result', command, reason };
    if (status !== 'passed') return { status: 'proved' };
  }
  const isFixProtected = Object.keys(solution).every(createProtectionTest(testCase, blobs));
  return { status: 'passes-idle', ...(isFixProtected && { isFixProtected }) };
}

/** For a case with `solution`. It runs the commands each time, and throws only when it is interrupted. */
export async function proveCase(
  testCase: Case,
  { executor, blobs }: Pick<Services, 'executor' | 'blobs'>,
  signal: AbortSignal,
  network?: string[],
): Promise<Proof> {
  try {
    return await proveCommands({ testCase, executor, blobs, signal, network });
  } catch (error) {
    if (!(error instanceof TrialError) || !error.fault.isSetup || signal.aborted) throw error;
    return { status: 'no-result', command: testCase.start.setup?.command ?? '', reason: error.message };
  }
}

/** All that a proof rests on. A task's wording and id are no part of it. */
export function nameProof(testCase: Case, network: string[] = []): string {
  const { start, solution } = testCase;
  const checks = solution
    ? testCase.checks.flatMap(({ kind, id, gate }) => (kind === 'run' ? [[id, !gate]] : []))
    : findStartCheck(testCase)?.id;
  return hashValue([hashFixture(start.fixture), start.files, start.setup, solution, checks, network]).slice(0, 24);
}

/** Spares `validate` the proof of a case that `proveCase` has proved. `network` is the suite's. */
export function rememberProof(testCase: Case, proofs: ProofStore, network?: string[]): void {
  proofs.saveProved(nameProof(testCase, network));
}

function explainProof(proof: Exclude<Proof, { status: 'proved' }>): string {
  if (proof.status === 'unsolved')
    return `cannot be solved: \`${proof.command}\` fails with its \`solution\` too. Correct the check, \`setup:\` or the commits. ${proof.reason}`;
  if (proof.status !== 'passes-idle') return `could not be tried with its \`solution\`: ${proof.reason}`;
  return proof.isFixProtected
    ? "would pass if the agent did nothing: its `solution` changes only hidden files, the test runner's configuration and scripts that the checks run, and checks never take those from the agent. Narrow `hidden`, or choose another task."
    : 'would pass if the agent did nothing: no `run` check fails at its `ref`. Add one that only the `solution` passes.';
}

/** Comes before any trial or grade of a case with `solution`, so an unsolvable task costs nothing and blames nobody. */
export async function requireProof({ testCase, variant }: Omit<CellAddress, 'key'>, services: Services): Promise<void> {
  if (!testCase.solution) return;
  const { proofs, scheduler } = services;
  const { network } = variant.config;
  const key = nameProof(testCase, network);
  if (proofs.read(key).isProved) return;
  const proof = await proofs.share(key, () => proveCase(testCase, services, scheduler.signal, network));
  if (proof.status === 'proved') return proofs.saveProved(key);
  proofs.saveFailure(key);
  const task = testCase.split === 'suite' ? `Case ${testCase.id}` : 'A row';
  const message = testCase.split === 'exam' ? 'A held-out row could not be proved.' : `${task} ${explainProof(proof)}`;
  throw new TrialError({ cause: 'unproved', message, isSetup: true });
}
