import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describeCopiedRows } from '../dataset/past-work.ts';
import type { FindingCode } from '../evals/findings.ts';
import { SNAPSHOT, takeSnapshot } from '../formats/snapshot.ts';
import { listGuardNeeds } from '../render/claude.ts';
import { listConditions } from '../render/conditions.ts';
import { listUnenforcedLimits } from '../render/unenforced.ts';
import { type Agent, hashIdentity } from '../workspace/agent.ts';
import { budgetForAnother, userAgentsFolder } from '../workspace/budget.ts';
import { describeOtherModel, installedFiles, type Receipt, readReceipt, readWarnings } from '../workspace/evidence.ts';
import type { EvidenceContent } from '../workspace/evidence-file.ts';
import { Failure } from '../workspace/failure.ts';
import { findForm } from '../workspace/forms.ts';
import { hash } from '../workspace/hash.ts';
import { type Install, resolvePlace } from '../workspace/installs.ts';
import { programPath, recordPath, sealRecord } from '../workspace/records.ts';
import { readUninstalled, uninstalledPath } from '../workspace/uninstalled.ts';
import { applySteps } from './apply.ts';
import { openDefinitions } from './definitions.ts';
import { renderDestinations } from './destinations.ts';
import { collectEvidence, findEvidenceObstacle, planEvidenceRemoval, signEvidence } from './evidence.ts';
import { givingBack } from './give-back.ts';
import { claimHostFiles, restoreFromGit, warnOfOtherFiles } from './host-files.ts';
import { renderManuals } from './manuals.ts';
import { warnOfOlderTrials } from './older-trials.ts';
import { replacingOriginal, resolveLocation } from './originals.ts';
import { planSteps, presentHash, type Step } from './plan.ts';
import { updatingPlugins } from './plugin.ts';
import { type Ready, requireReady } from './readiness.ts';
import { initGitRepo, warnIfUntracked } from './repository.ts';
import { describeShadow, findShadows } from './shadows.ts';
import { listUsedFaults, warnOfOtherPlugins, warnOfUsersOwn } from './used.ts';
import { addVersion, VERSIONS } from './versions.ts';

export interface Delivery {
  ready: Ready;
  steps: Step[];
  installs: Install[];
  manuals: Record<string, string>;
  replaced: Receipt['replaced'];
  /** Absent where another file has its place. */
  evidence?: EvidenceContent;
  warnings: string[];
}

/** The warnings of `validate` that matter to whoever installs the agent. The README lists them all. */
const REPEATED_WARNINGS: string[] = [
  'wrong-trigger',
  'dropped-failures',
  'overruled',
  'exam-weak-spots',
  'exam-baseline-level',
  'exam-vote-level',
  'exam-overused',
  'exam-faults',
  'exam-skipped-lookup',
  'exam-retried',
  'exam-older-votes',
  'exam-goal-lowered',
  'exam-outdated',
  'exam-dropped-misses',
  'exam-rows-added',
  'stray-labels',
  'exam-removed',
  'exam-look-alikes',
  'exam-predated',
  'judged-on-part',
  'lint-doubts',
] satisfies FindingCode[];

function budgetWarnings(steps: Step[]): string[] {
  const isNew = steps.some(({ action, file }) => action === 'create' && dirname(file) === userAgentsFolder());
  if (!isNew || steps.some(({ action }) => action === 'replace')) return [];
  const budget = budgetForAnother();
  if (budget.state === 'full') throw new Failure('no', budget.message);
  return budget.state === 'warn' ? [budget.message] : [];
}

/** A file that this delivery takes away shadows nothing. */
function shadowWarnings(agent: Agent, installs: Install[], steps: Step[]): string[] {
  const going = steps.filter(({ action, content }) => action !== 'leave' && action !== 'keep' && content === undefined);
  return findShadows(agent, installs, openDefinitions())
    .filter(({ file }) => !going.some((step) => resolveLocation(step.file) === resolveLocation(file)))
    .map(describeShadow);
}

/** A manual is written when it is absent, and renewed for as long as nobody has edited it. */
function manualSteps(ready: Ready): Step[] {
  const ours = readReceipt(ready.agent)?.manuals ?? {};
  return Object.entries(renderManuals(ready)).flatMap(([name, content]): Step[] => {
    const file = join(ready.agent.dir, name);
    const present = presentHash(file);
    if (present === undefined) return [{ action: 'create', file, content }];
    if (present !== ours[name]) return [];
    // Evidence carries less than the manual that came with it.
    if (ready.verdicts.some(({ at }) => !at)) return [{ action: 'keep', file, content: readFileSync(file) }];
    return [{ action: present === hash(content) ? 'keep' : 'update', file, content }];
  });
}

/** Works out a delivery, and changes nothing. */
export function planDelivery(agent: Agent): Delivery {
  const ready = requireReady(agent);
  const destinations = renderDestinations(ready);
  const places = destinations.map(({ place }) => place);
  const faults = listUsedFaults(agent, places, openDefinitions());
  if (faults.length > 0) throw new Failure('no', `${agent.name} cannot be delivered. ${faults.join('\n')}`);
  const writes = replacingOriginal(agent, planSteps(installedFiles(agent), destinations));
  const roots = destinations.map(({ root }) => root);
  const { steps, replaced } = givingBack(agent, claimHostFiles(agent, writes, roots), roots);
  const manuals = manualSteps(ready);
  const installs = destinations.map(({ place, files }) => ({
    ...place,
    files: Object.fromEntries(files.map(({ path, content }) => [path, hash(content)])),
  }));
  const obstacle = findEvidenceObstacle(agent);
  return {
    ready,
    steps: [...updatingPlugins(agent, installs, restoreFromGit(agent, steps)), ...manuals],
    replaced,
    installs,
    manuals: Object.fromEntries(
      manuals.map(({ file, content = '' }) => [file.slice(agent.dir.length + 1), hash(content)]),
    ),
    evidence: obstacle ? undefined : collectEvidence(ready, destinations, manuals),
    warnings: [
      ...describeCopiedRows(ready),
      ...(obstacle ? [obstacle] : []),
      ...warnOfOtherPlugins(agent, installs),
      ...listGuardNeeds(ready),
      ...warnOfUsersOwn(agent, places),
      ...budgetWarnings(steps),
      ...shadowWarnings(agent, installs, steps),
      ...warnOfOtherFiles(ready, steps, roots),
      ...listUnenforcedLimits(ready).map(({ message }) => message),
      ...listConditions(ready, installs[0]?.plugin),
      ...warnOfOlderTrials(agent, ready.verdicts),
      ...ready.verdicts
        .flatMap(readWarnings)
        .flatMap(({ code, text }) => (REPEATED_WARNINGS.includes(code) ? text : [])),
      ...ready.verdicts.flatMap(({ worseThanShipped }) => worseThanShipped ?? []),
      ...ready.verdicts.flatMap(({ model }) => (model ? describeOtherModel(model) : [])),
    ],
  };
}

function recordStep(agent: Agent, record: string, data: object): Step {
  const file = recordPath(agent, record);
  return { action: existsSync(file) ? 'update' : 'create', file, content: sealRecord(agent, record, data) };
}

function applyFor(agent: Agent, steps: Step[], installs: Install[] = []): string[] {
  const roots = [...(readReceipt(agent)?.installs ?? []), ...installs].map((install) => resolvePlace(agent, install));
  return applySteps(steps, { backups: programPath(agent, 'backups'), roots });
}

/** Carries out a plan, conflicts included. The receipt is part of the same all-or-nothing write. */
export async function deliver({
  ready,
  steps,
  installs,
  manuals,
  replaced,
  evidence,
}: Delivery): Promise<{ backups: string[]; warnings: string[] }> {
  const { agent, brief, fingerprint, verdicts } = ready;
  const at = new Date().toISOString();
  const { signature, steps: signed = [] } = evidence ? signEvidence(agent, evidence) : {};
  const receipt: Receipt = { fingerprint, identity: hashIdentity(agent), at, installs, manuals, replaced, signature };
  const records = [
    recordStep(agent, 'receipt', receipt),
    recordStep(agent, 'release', { fingerprint, at }),
    recordStep(agent, SNAPSHOT, takeSnapshot(agent, ready.source, ready.used)),
    recordStep(agent, VERSIONS, addVersion(agent, receipt, ready)),
    ...verdicts.map((verdict) => recordStep(agent, `shipped/${verdict.environment.backend}`, verdict)),
  ];
  const reinstalled: Step[] = readUninstalled(agent) ? [{ action: 'remove', file: uninstalledPath(agent) }] : [];
  return {
    backups: applyFor(agent, [...steps, ...signed, ...records, ...reinstalled], installs),
    warnings: findForm(brief).ownsFolder ? [...(await initGitRepo(agent.dir)), ...warnIfUntracked(agent)] : [],
  };
}

export function planUninstall(agent: Agent): Step[] {
  const { steps } = givingBack(agent, planSteps(installedFiles(agent), []), []);
  return updatingPlugins(agent, [], restoreFromGit(agent, steps));
}

export function uninstall(agent: Agent, steps: Step[]): void {
  const records = ['receipt', 'release'].map((record): Step => ({ action: 'remove', file: recordPath(agent, record) }));
  applyFor(agent, [...steps, ...planEvidenceRemoval(agent, steps), ...records]);
}
