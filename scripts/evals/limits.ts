import type { Check } from '../formats/checks.ts';
import { allChecks } from '../formats/suite.ts';
import type { Subject } from './subject.ts';

/** Why a check cannot be decided on this back end, if it cannot. It then stays open, and is never taken as passed. */
export function whyUnobservable({ backend }: Subject, { kind, args: [tool = ''] }: Check): string | undefined {
  return kind.startsWith('tool-') && !backend.observes(tool)
    ? `${backend.name} does not report calls to ${tool}.`
    : undefined;
}

export function unobservableChecks(subject: Subject): string[] {
  const causes = new Set(allChecks(subject.suite).flatMap((check) => whyUnobservable(subject, check) ?? []));
  return [...causes].map((cause) => `${cause} Check the result instead of the call.`);
}

/** What the trials on this back end could not hold the agent to. */
export function unenforced({ backend, source, arms }: Subject): string[] {
  const unused = backend.name === 'claude' ? [] : ['hooks', 'mcpServers'].filter((key) => source.definition.data[key]);
  return [
    ...backend.cannotEnforce({ permission: 'trial', tools: arms.baseline.turn.tools }),
    ...unused.map((key) => `The agent's ${key} work only on Claude Code, not on ${backend.name}.`),
  ];
}
