// What `verify` found, for a terminal and for a pull request.
import type { VerifiedAgent, VerifyResult } from '../public/results.ts';
import { code, listNames, listSentences, paragraphs } from './markdown.ts';
import { describeSinceBase, renderSinceBase } from './since-base.ts';
import type { Summary } from './summary.ts';

const MOST_LISTED = 20;
/** An exam's summary ends with its caveats, which must not be cut off. */
const LONGEST_NOTE = 1200;

function describeState({ ok, uninstalled }: VerifiedAgent): string {
  if (!ok) return 'FAILED';
  return uninstalled ? 'uninstalled' : 'verified';
}

export function describeVerification({ agents, skipped, error }: VerifyResult): string {
  return [
    ...agents.flatMap((agent) => [
      `${agent.name}: ${describeState(agent)}`,
      ...agent.problems.map((problem) => `  ! ${problem}`),
      ...[...agent.notes, ...(agent.sinceBase ? describeSinceBase(agent.sinceBase) : [])].map((note) => `  ${note}`),
    ]),
    ...skipped.map((name) => `${name}: skipped, since it is still in design`),
    ...(error ? [error] : []),
  ].join('\n');
}

/** Agents of which there is nothing more to say share one line. `name` is the agent that was asked for, if one was. */
export function renderVerificationSummary({ ok, agents, skipped, error }: VerifyResult, name = ''): Summary {
  const isQuiet = (agent: VerifiedAgent): boolean => agent.ok && agent.notes.length === 0 && !agent.sinceBase;
  const listQuiet = (state: string): string[] =>
    agents.filter((agent) => isQuiet(agent) && describeState(agent) === state).map((agent) => agent.name);
  const groups = { Verified: listQuiet('verified'), Uninstalled: listQuiet('uninstalled'), 'Still in design': skipped };
  const sections = agents
    .filter((agent) => !isQuiet(agent))
    .map((agent) =>
      paragraphs(
        `### ${code(agent.name, 64)}: ${describeState(agent)}`,
        listSentences([...agent.problems, ...agent.notes], MOST_LISTED, LONGEST_NOTE),
        agent.sinceBase && renderSinceBase(agent.sinceBase),
      ),
    );
  return {
    id: `verify ${name}`,
    text: paragraphs(
      `## agentspawn verify: ${ok ? 'passed' : 'failed'}`,
      error && code(error, 400),
      ...Object.entries(groups).map(
        ([label, names]) => names.length > 0 && `${label}: ${listNames(names, MOST_LISTED)}.`,
      ),
      ...sections,
    ),
  };
}
