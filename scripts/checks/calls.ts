import { findScopeKind, type ScopeKind, splitToolRule } from '../formats/tool-rules.ts';
import { createPathMatcher } from './paths.ts';
import { splitCommands } from './shell.ts';
import { containsText } from './text.ts';
import type { TurnState } from './turn-state.ts';

type Call = TurnState['calls'][number];

/** One use of a tool. A shell call has a step for each of its commands. */
export interface Use {
  call: Call;
  index: number;
  step: number;
}

/** `*` is any text, and `[*]` is a star. */
function matchesWildcard(pattern: string, text: string): boolean {
  const parts = pattern
    .split(/(?<!\[)\*|\*(?!\])/)
    .map((part) => part.replaceAll('[*]', '*').replace(/[^\w\s]/g, '\\$&'));
  return new RegExp(`^${parts.join('.*')}$`, 's').test(text);
}

/** Case does not matter, `*` is any text, and `mcp__db` is every tool of that server. */
export function matchesToolName(pattern: string, name: string): boolean {
  const [wanted = '', actual = ''] = [pattern, name].map((tool) => splitToolRule(tool).name.toLowerCase());
  return matchesWildcard(wanted, actual) || (wanted.startsWith('mcp__') && actual.startsWith(`${wanted}__`));
}

function listStrings(value: unknown): string[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(listStrings) : [String(value)];
}

/** `git log *` and the older `git log:*` also match `git log` alone, and `/usr/bin/git log`. */
function matchesCommand(scope: string, command: string): boolean {
  const pattern = scope.replace(/:\*$/, ' *').replace(/["']/g, '');
  const spellings = [command, command.replace(/^\S*\//, '')].map((spelling) => spelling.replace(/["']/g, ''));
  return spellings.some((spelling) => matchesWildcard(pattern, spelling) || pattern === `${spelling} *`);
}

/** For each step of a call, whether the scope covers it. */
const SCOPES: Record<ScopeKind, (scope: string, input: Record<string, unknown>) => boolean[]> = {
  command: (scope, input) => {
    const line = listStrings(input.command).join(' ');
    const steps = splitCommands(line).map((command) => matchesCommand(scope, command));
    return /[;&|]/.test(scope) && !steps.includes(true) ? [matchesCommand(scope, line)] : steps;
  },
  // Calls give absolute paths, so the scope may match any tail of one.
  path: (scope, input) => {
    const matches = createPathMatcher(`**/${scope.replace(/^[.~]?\/+/, '')}`);
    const paths = Object.entries(input).flatMap(([key, value]) => (/path|changes/.test(key) ? listStrings(value) : []));
    return [paths.some((path) => matches(path.replace(/^\.?\//, '')))];
  },
  domain: (scope, input) => {
    const hosts = [...JSON.stringify(input).matchAll(/https?:\/\/([\w.-]+)/gi)].map(([, host = '']) => host);
    return [hosts.some((host) => matchesWildcard(scope.replace(/^domain:\s*/, '').toLowerCase(), host.toLowerCase()))];
  },
  name: (scope, input) => {
    const name = String(input.subagent_type ?? input.skill ?? input.name);
    return [scope.split(',').some((choice) => matchesCommand(choice.trim().toLowerCase(), name.toLowerCase()))];
  },
};

/** The uses that a rule such as `Read`, `mcp__db__*` or `Bash(rm *)` describes, in order, denied ones included. */
export function findUses(calls: Call[], rule: string): Use[] {
  const { name, scope } = splitToolRule(rule);
  const kind = findScopeKind(name);
  return calls.flatMap((call, index) => {
    if (!matchesToolName(name, call.name)) return [];
    const steps = scope && kind ? SCOPES[kind](scope, Object(call.input)) : [true];
    return steps.flatMap((isCovered, step) => (isCovered ? [{ call, index, step }] : []));
  });
}

export function hasInput({ call }: Use, text: string): boolean {
  return [JSON.stringify(call.input) ?? '', ...listStrings(call.input)].some((part) => containsText(part, text));
}

export function comesBefore(use: Use, other: Use): boolean {
  return (use.index - other.index || use.step - other.step) < 0;
}
