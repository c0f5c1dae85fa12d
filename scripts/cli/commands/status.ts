import { type FindDefinitions, openDefinitions } from '../../delivery/definitions.ts';
import { describeShadow } from '../../delivery/shadows.ts';
import { type AgentStatus, readDrift, readStatus } from '../../delivery/status.ts';
import { describeExams } from '../../delivery/unattended.ts';
import { checkModels } from '../../index.ts';
import { describeDrift } from '../../report/drift.ts';
import { EXAM_TO_COME } from '../../report/lead.ts';
import { describeModelCheck, type ModelCheck } from '../../report/models.ts';
import { describeRealUse } from '../../report/real-use.ts';
import { readRealUse } from '../../upkeep/real/totals.ts';
import { type Agent, listAgents } from '../../workspace/agent.ts';
import { readShipped, readVerdict } from '../../workspace/evidence.ts';
import { errorMessage } from '../../workspace/failure.ts';
import { HOSTS } from '../../workspace/hosts.ts';
import { currentWorkspace, shortPath } from '../../workspace/paths.ts';
import { findAgent } from '../agents.ts';
import type { Answer } from '../answer.ts';

interface Row {
  json: object;
  heading: string;
  /** Worth knowing, and no reason for `--check` to fail. */
  notes?: string[];
  next: string;
  problems: string[];
}

function listProblems(status: AgentStatus): string[] {
  return [
    ...Object.entries(status.verdicts).flatMap(([host, verdict]) =>
      verdict === 'stale' ? [`the results on ${host} are stale`] : [],
    ),
    ...status.suiteChanges,
    ...status.expiredFacts.map(({ file, line, month }) => `${shortPath(file)}:${line}: a fact expired in ${month}`),
    ...status.installs.map(({ file, state }) => `${shortPath(file)} was ${state} after delivery`),
    ...status.shadows.map(describeShadow),
    ...(status.uninstructed
      ? ['its installed settings deny reading CLAUDE.md, so it runs without its instructions']
      : []),
  ];
}

/** Real use stands beside the rate of the version that was delivered, which may not be the one in the workspace. */
function describeShippedExams(agent: Agent, { verdicts, exams = [] }: AgentStatus): string[] {
  return HOSTS.filter((host) => host in verdicts)
    .flatMap((host) => readShipped(agent, host)?.exam?.summary ?? [])
    .filter((summary) => exams.every((exam) => exam.summary !== summary))
    .map((summary) => `The exam, as delivered: ${summary}`);
}

/** After a clean `--no-exam`, the word `incomplete` would read as a failure. */
function isOnlyExamLeft(agent: Agent, { verdict, verdicts }: AgentStatus): boolean {
  const open = HOSTS.filter((host) => host in verdicts && verdicts[host] !== 'ship');
  return (
    verdict === 'incomplete' &&
    open.every((host) => verdicts[host] === verdict && readVerdict(agent, host)?.isExamToCome)
  );
}

function readRow(agent: Agent, find?: FindDefinitions): Row {
  const status = readStatus(agent, find);
  const drift = readDrift(agent);
  const real = readRealUse(agent);
  const exams = describeExams(status.exams);
  const isExamLeft = isOnlyExamLeft(agent, status);
  const verdict = isExamLeft ? EXAM_TO_COME : `verdict: ${status.verdict}`;
  const facts = [
    status.approved ? 'approved' : 'not approved',
    status.verdict ? verdict : 'no run yet',
    ...(status.installed && status.phase !== 'delivered' ? ['the last delivery is still installed'] : []),
    ...status.unverified.map((record) => `${record} unverified`),
  ];
  return {
    json: { ...status, refBehind: drift ?? null, real: real ?? null },
    heading: `${status.name}: ${status.phase} (${facts.join(', ')})`,
    notes: [
      ...(real ? describeRealUse(real, [...exams, ...describeShippedExams(agent, status)]) : exams),
      ...(status.weakSpots ?? []),
      ...(status.everyTime ?? []),
      ...(drift ? [describeDrift(agent.name, drift)] : []),
    ],
    next: isExamLeft ? status.next.replace('The last run is incomplete', 'Only the exam is left') : status.next,
    problems: listProblems(status),
  };
}

/** One agent that cannot be read does not hide the others. */
function rowOrError(agent: Agent, find: FindDefinitions): Row {
  try {
    return readRow(agent, find);
  } catch (cause) {
    const json = { name: agent.name, phase: null, next: errorMessage(cause), approved: false, verdict: null };
    return { json, heading: agent.name, next: json.next, problems: ['it cannot be read'] };
  }
}

function addModels(row: Row, models: ModelCheck[]): Row {
  const describe = (isSame: boolean): string[] =>
    models.filter(({ changed }) => (changed === false) === isSame).map(describeModelCheck);
  return {
    ...row,
    json: { ...row.json, models },
    notes: [...(row.notes ?? []), ...describe(true)],
    problems: [...row.problems, ...describe(false)],
  };
}

export async function status(
  name: string | undefined,
  flags: { check?: boolean; checkModel?: boolean },
): Promise<Answer> {
  const find = openDefinitions();
  const agents = name ? [findAgent(name)] : listAgents(currentWorkspace());
  const read = agents.map((agent) => (name ? readRow(agent) : rowOrError(agent, find)));
  const models = flags.checkModel ? await checkModels(agents) : undefined;
  const rows = models ? read.map((row, index) => addModels(row, models[index] ?? [])) : read;
  const changes = (models ?? []).flat().map(({ changed }) => changed);
  const hasFailed = changes.includes(true) || (flags.check && read.some(({ problems }) => problems.length > 0));
  const lines = rows.flatMap(({ heading, notes = [], problems, next }) => [
    heading,
    ...notes.map((note) => `  ${note}`),
    ...problems.map((problem) => `  ! ${problem}`),
    `  Next: ${next}`,
  ]);
  return {
    exit: hasFailed ? 'no' : changes.includes(null) ? 'unfinished' : 'fine',
    json: { agents: rows.map((row) => row.json) },
    text: lines.join('\n') || 'There are no agents yet. Run `claude` and say what you need.',
  };
}
