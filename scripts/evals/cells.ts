import { NO_USAGE } from '../backends/backend.ts';
import { hashValue } from '../workspace/hash.ts';
import { dropBlindGrades } from './grade/conversation.ts';
import { dropEditedPasses } from './hidden/edited-tests.ts';
import { dropProxyFailures, findOpenVote, selectGrades } from './policy/grades.ts';
import { dropWrongPasses, outdateIfCallsHidden } from './policy/hidden-calls.ts';
import { voidIfMisread } from './policy/misread.ts';
import { listSkipped, listUsedSkipped } from './skipped.ts';
import type { BlobStore } from './store/blobs.ts';
import type { Tree } from './tree.ts';
import type { Assignment, Case, CellAddress, Grade, Spec, Trial, TrialContext, TrialRecord, Variant } from './types.ts';

export interface Cell extends CellAddress, Pick<Assignment, 'required' | 'wanted'> {
  /** Its trials so far. Cells with one key share this list. */
  contexts: TrialContext[];
}

export interface StoredTrial extends TrialRecord {
  /** Those of `grades` that come from an older format, and have yet to be stored in today's. */
  migrated?: Grade[];
}

export interface Store {
  /** Each trial's grades come oldest first. */
  load(cell: CellAddress, judgeModel?: string): StoredTrial[];
  /** The turns so far of a trial under way. If the process is killed, the draft stands as an errored trial. */
  saveDraft(trial: Trial): void;
  saveTrial(trial: Trial): void;
  saveGrades(trial: Trial, grades: Grade[]): void;
}

const fixtureHashes = new WeakMap<Tree, string>();

/** A fixture can be large, and many cases share it, so it is hashed once. */
export function hashFixture(fixture: Tree): string {
  const digest = fixtureHashes.get(fixture) ?? hashValue(fixture);
  fixtureHashes.set(fixture, digest);
  return digest;
}

/** The key holds all that the agent is given, and no check, so a changed check costs no new trial. */
function locate(variant: Variant, testCase: Case): CellAddress {
  const { fixture, files, mocks, setup } = testCase.start;
  const given = [hashFixture(fixture), testCase.id, files, testCase.user.turns, ...(mocks ? [mocks] : [])];
  if (setup) given.push(`setup ${setup.command}`);
  // Like the agent's model, the user's is kept with each trial and not here, so that trying another undoes no failure.
  const { simulated } = testCase.user;
  if (simulated) given.push(`user ${simulated.maxTurns} ${simulated.persona}`);
  // An exam's row that was revealed is among the past rows from then on, and its first reply must still be found.
  if (testCase.split !== 'exam') {
    const skipped = listSkipped(variant, testCase);
    if (skipped.length > 0) given.push(`skipped ${skipped}`);
    for (const [folder, places] of listUsedSkipped(variant, testCase)) given.push(`skipped ${places} of ${folder}`);
  }
  return { key: hashValue([variant.identity, ...given]).slice(0, 24), variant, testCase };
}

/** Each assignment with the variant and case that it names. */
export function resolveAssignments({ variants, cases, assignments }: Spec): Omit<Cell, 'key' | 'contexts'>[] {
  const casesById = new Map(cases.map((testCase) => [testCase.id, testCase]));
  return assignments.map(({ variant: label, case: id, required, wanted }) => {
    const variant = variants.find((candidate) => candidate.label === label);
    const testCase = casesById.get(id);
    if (!variant || !testCase) throw new Error(`The spec assigns ${id} to ${label}, and lacks one of them.`);
    return { variant, testCase, required, wanted };
  });
}

/** The case as it was before each of its later turns, or its simulated user, was added. */
function listBeginnings(testCase: Case): Case[] {
  const { turns, simulated } = testCase.user;
  return turns.slice(simulated ? 0 : 1).map((_, index) => ({
    ...testCase,
    user: { turns: turns.slice(0, index + 1) },
    checks: testCase.checks.filter(({ turn }) => turn <= index + 1),
  }));
}

/** A later turn cannot change an earlier one, so a check that failed before turns were added still counts. */
function loadEarlierFailures({ key, variant, testCase }: CellAddress, store: Store): StoredTrial[] {
  if (testCase.split !== 'suite') return [];
  return listBeginnings(testCase)
    .flatMap((shorter) => store.load(locate(variant, shorter)))
    .flatMap(({ trial, grades }) => {
      const failed = grades.filter(({ check, status }) => status === 'failed' || findOpenVote(grades, check));
      const environment = { ...trial.environment, userModel: testCase.user.simulated?.model };
      const carried: Trial = {
        ...trial,
        key,
        environment,
        status: 'lost',
        turns: [],
        usage: NO_USAGE,
        isShorter: true,
      };
      return failed.length > 0 ? [{ trial: carried, grades: failed }] : [];
    });
}

/** Reads what is stored for each assignment. It writes nothing, so it gives the migrated grades back as `unsaved`. */
export function loadCells(spec: Spec, store: Store, blobs: BlobStore): { cells: Cell[]; unsaved: TrialRecord[] } {
  const loaded = new Map<string, TrialContext[]>();
  const unsaved: TrialRecord[] = [];
  const load = (address: CellAddress): TrialContext[] => {
    const { variant, testCase } = address;
    const stored = [...loadEarlierFailures(address, store), ...store.load(address, spec.judgeModel)];
    return stored.map(({ trial, grades, migrated = [] }) => {
      if (migrated.length > 0) unsaved.push({ trial, grades: migrated });
      const informed = dropBlindGrades({ variant, testCase, trial, grades }, blobs);
      const trusted = dropEditedPasses({ variant, testCase, trial, grades: informed }, blobs);
      const standing = dropWrongPasses(trial, testCase, dropProxyFailures(variant, trusted));
      const counted = selectGrades(testCase, standing, spec.judgeModel);
      const context = { variant, testCase, trial, grades: counted };
      return outdateIfCallsHidden(voidIfMisread(context));
    });
  };
  const cells = resolveAssignments(spec).map(({ variant, testCase, required, wanted }): Cell => {
    const address = locate(variant, testCase);
    const contexts = loaded.get(address.key) ?? load(address);
    loaded.set(address.key, contexts);
    return { key: address.key, variant, testCase, required, wanted, contexts };
  });
  return { cells, unsaved };
}

export function listContexts(cells: Cell[]): TrialContext[] {
  return [...new Set(cells.flatMap((cell) => cell.contexts))];
}
