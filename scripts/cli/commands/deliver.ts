import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as delivery from '../../delivery/deliver.ts';
import { recover } from '../../delivery/journal.ts';
import { howToStart } from '../../delivery/manuals.ts';
import { adviseOnSharing } from '../../delivery/repository.ts';
import { describeExams, listSummarisedExams } from '../../delivery/unattended.ts';
import { readBrief } from '../../formats/brief.ts';
import { hasRuns, removeReal } from '../../upkeep/real/store.ts';
import type { Agent } from '../../workspace/agent.ts';
import { insideConversation } from '../../workspace/conversation.ts';
import { isReleased, readReceipt } from '../../workspace/evidence.ts';
import { evidencePath } from '../../workspace/evidence-file.ts';
import { Failure } from '../../workspace/failure.ts';
import { withLock } from '../../workspace/lock.ts';
import { shortPath, stateFolder } from '../../workspace/paths.ts';
import { programPath, readRecord } from '../../workspace/records.ts';
import { unknown } from '../../workspace/shape.ts';
import { agentAwaiting, findAgent } from '../agents.ts';
import { type Answer, note } from '../answer.ts';
import { conflictsIn, FIX_CONFLICTS, refuseConflicts, stepsAsJson, stepsAsText } from '../steps.ts';

interface Options {
  dryRun?: boolean;
  force?: boolean;
}

/** The holder that we waited for may have been killed halfway. */
function withDeliveryLock(agent: Agent, work: () => Answer | Promise<Answer>): Promise<Answer> {
  return withLock(programPath(agent, 'deliver.lock'), async () => {
    (await recover(programPath(agent))).forEach(note);
    if (!readBrief(agent).value?.plugin && !readReceipt(agent)?.installs.some(({ plugin }) => plugin)) return work();
    // Other agents, of other workspaces too, edit the same manifest or marketplace.
    mkdirSync(stateFolder(), { recursive: true, mode: 0o700 });
    return withLock(join(stateFolder(), 'plugins.lock'), work);
  });
}

async function carryOut(agent: Agent, { dryRun, force }: Options): Promise<Answer> {
  const plan = delivery.planDelivery(agent);
  const { name } = agent;
  const { ready, steps, warnings } = plan;
  const exams = listSummarisedExams(ready.verdicts);
  const json = { name, delivered: false, fingerprint: ready.fingerprint, steps: stepsAsJson(steps), exams, warnings };
  const conflicts = conflictsIn(steps, force);
  if (dryRun) {
    const lines = [
      `Delivering ${name} would do this:`,
      ...stepsAsText(steps),
      ...describeExams(exams),
      ...warnings,
      ...(conflicts.length > 0 ? [FIX_CONFLICTS] : []),
    ];
    return { exit: conflicts.length > 0 ? 'no' : 'fine', json, text: lines.join('\n') };
  }
  if (insideConversation() && !isReleased(agent)) {
    throw new Failure(
      'no',
      `${name} passed, but only the user can release it. Show them the results, and ask them to type /deliver ${name}.`,
    );
  }
  refuseConflicts(conflicts, json);

  const done = await delivery.deliver(plan);
  warnings.push(...done.warnings);
  const evidence = plan.evidence && evidencePath(agent);
  const lines = [
    `Delivered ${name}:`,
    ...stepsAsText(steps.map((step) => (step.action === 'conflict' ? { ...step, action: 'replace' } : step))),
    ...done.backups.map((file) => `Backup: ${shortPath(file)}`),
    ...describeExams(exams),
    ...warnings.map((warning) => `Warning: ${warning}`),
    ...(evidence ? [`Evidence: ${shortPath(evidence)}. ${adviseOnSharing(agent)}`] : []),
    howToStart(ready),
  ];
  return { json: { ...json, delivered: true, backups: done.backups, evidence }, text: lines.join('\n') };
}

export function deliver(name: string | undefined, options: Options): Promise<Answer> {
  const agent = agentAwaiting('deliver', name);
  return options.dryRun ? carryOut(agent, options) : withDeliveryLock(agent, () => carryOut(agent, options));
}

async function remove(agent: Agent, { dryRun }: Options): Promise<Answer> {
  const { name } = agent;
  const state = readReceipt(agent) ? 'verified' : readRecord(agent, 'receipt', unknown).state;
  if (state === 'missing') throw new Failure('no', `${name} is not installed, so there is nothing to remove.`);
  if (state === 'unverified') {
    throw new Failure(
      'no',
      `The receipt of ${name} was not signed on this machine. Deliver it here first, or remove its files by hand.`,
    );
  }
  const steps = delivery.planUninstall(agent);
  const hasCopies = hasRuns(agent);
  if (!dryRun) delivery.uninstall(agent, steps);
  if (!dryRun && hasCopies) await removeReal(agent);
  const copies = hasCopies
    ? [`The copies of its real runs ${dryRun ? 'would be' : 'were'} removed from the state folder.`]
    : [];
  const heading = dryRun
    ? `Uninstalling ${name} would do this:`
    : `Uninstalled ${name}; its source stays in the workspace.`;
  return {
    json: { name, uninstalled: !dryRun, steps: stepsAsJson(steps) },
    text: [heading, ...stepsAsText(steps), ...copies].join('\n'),
  };
}

export async function uninstall(name: string, options: Options): Promise<Answer> {
  const agent = findAgent(name);
  return options.dryRun ? remove(agent, options) : withDeliveryLock(agent, () => remove(agent, options));
}
