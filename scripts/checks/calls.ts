import { findScopeKind, type ScopeKind, splitToolRule } from '../formats/tool-rules.ts';
import { EDIT_TOOLS, isMcpTool } from '../formats/tools.ts';
import { matchesCommand, matchesWildcard } from '../shell/patterns.ts';
import { unqualifyName } from '../workspace/plugin.ts';
import { createPathMatcher } from './paths.ts';
import { matchSteps, type Reading } from './shell.ts';
import { containsText, equalsText } from './text.ts';
import type { TurnState } from './turn-state.ts';

type Call = TurnState['calls'][number];

/** Stands for calls that a back end knows of, and whose tool and input it cannot tell. */
export const UNREPORTED_TOOL = '(unreported)';

/** The fields that a built-in tool has in every call. */
const ROUTINE_FIELDS = [
  'command',
  'description',
  'file_path',
  'content',
  'old_string',
  'new_string',
  'pattern',
  'query',
  'url',
  'prompt',
  'skill',
];

/** One use of a tool. A shell call has a step for each of its commands. */
export interface Use {
  call: Call;
  index: number;
  step: number;
}

/** Case does not matter, `*` is any text, and `mcp__db` is every tool of that server. */
export function matchesToolName(pattern: string, name: string): boolean {
  const [wanted = '', actual = ''] = [pattern, name].map((tool) => splitToolRule(tool).name.toLowerCase());
  return matchesWildcard(wanted, actual) || (wanted.startsWith('mcp__') && actual.startsWith(`${wanted}__`));
}

function listStrings(value: unknown): string[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(listStrings) : [String(value)];
}

/** For each step of a call, whether the scope covers it. */
const SCOPES: Record<ScopeKind, (scope: string, input: Record<string, unknown>, reading: Reading) => boolean[]> = {
  command: (scope, input, reading) => matchSteps(scope, listStrings(input.command).join(' '), reading),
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
    const name = String(input.subagent_type ?? input.skill ?? input.name).toLowerCase();
    // A check may leave out the plugin's name.
    const isMeant = (choice: string): boolean => [name, unqualifyName(name)].some((one) => matchesCommand(choice, one));
    return [scope.split(',').some((choice) => isMeant(choice.trim().toLowerCase()))];
  },
};

/** A refused call may have had its command or path under the wrong name. It was tried all the same. */
function listInputs({ input, denied }: Call, kind: ScopeKind): Record<string, unknown>[] {
  const field = kind === 'command' || kind === 'path' ? kind : undefined;
  if (!field || !denied || Object.keys(Object(input)).some((key) => key.includes(field))) return [Object(input)];
  return [Object(input), ...listStrings(input).map((value) => ({ [field]: value }))];
}

function findCovered(
  calls: Call[],
  names: [string, ...string[]],
  scopes: string[],
  reading: Reading = 'written',
): Use[] {
  const kind = findScopeKind(names[0]);
  return calls.flatMap((call, index) => {
    if (!names.some((name) => matchesToolName(name, call.name))) return [];
    const covered = kind
      ? scopes.map((scope) => {
          const matches = listInputs(call, kind).map((input) => SCOPES[kind](scope, input, reading));
          return matches.find((steps) => steps.includes(true)) ?? matches[0] ?? [];
        })
      : [];
    const [steps = [true]] = covered;
    return steps.flatMap((isCovered, step) =>
      isCovered || covered.some((others) => others[step]) ? [{ call, index, step }] : [],
    );
  });
}

/** The uses that a rule such as `Read`, `mcp__db__*` or `Bash(rm *)` describes, in order, denied ones included. */
export function findUses(calls: Call[], rule: string): Use[] {
  const { name, scope } = splitToolRule(rule);
  return findCovered(calls, [name], scope ? [scope] : []);
}

/** A rule that forbids also covers a command's further arguments, subdomains, and every way to edit a path. */
export function findForbiddenUses(calls: Call[], rule: string, reading: Reading = 'sure'): Use[] {
  const { name, scope } = splitToolRule(rule);
  const kind = findScopeKind(name);
  if (scope && kind === 'command')
    return findCovered(calls, [name], [scope.endsWith('*') ? scope : `${scope} *`], reading);
  if (scope && kind === 'domain') return findCovered(calls, [name], [scope, scope.replace(/^(?:domain:\s*)?/, '*.')]);
  if (scope && name === 'Edit') return findCovered(calls, [name, ...EDIT_TOOLS], [scope]);
  return findUses(calls, rule);
}

function listFields(input: unknown): [string, unknown][] {
  if (typeof input !== 'object' || input === null) return [];
  return Object.entries(input).flatMap((field) => [field, ...listFields(field[1])]);
}

/** `"state": "closed"`, `state: closed` and `state=closed` name the same field. */
function hasField(input: unknown, text: string): boolean {
  const [, name, wanted = ''] = /^([\w-]+) *[:=] *(.+)$/.exec(text.replace(/["']/g, '')) ?? [];
  return listFields(input).some(
    ([key, value]) => key === name && listStrings(value).some((part) => equalsText(part, wanted)),
  );
}

/** A file tool is given an absolute path, so `./a\b` is looked for as `/a/b` too. */
function holdsText({ name, input }: Pick<Call, 'name' | 'input'>, parts: string[], text: string): boolean {
  const holds = (wanted: string): boolean => parts.some((part) => containsText(part, wanted));
  const asPath = text.replace(/(?<=[\w.])\\(?=[\w.])/g, '/').replace(/^\.\//, '/');
  return holds(text) || hasField(input, text) || (findScopeKind(name) === 'path' && holds(asPath));
}

/** For a check that forbids: the text is anywhere in the input, the names of its fields included. */
export function mentionsInput({ call }: Use, text: string): boolean {
  return holdsText(call, [JSON.stringify(call.input) ?? '', ...listStrings(call.input)], text);
}

/** For a check that requires: the text is in a value, is a piece of JSON, or names a field that the agent chose to fill. */
export function givesInput({ call: { name, input: whole } }: Use, text: string): boolean {
  // A shell call's description says what the agent meant to do, not what ran.
  const input = findScopeKind(name) === 'command' ? { ...Object(whole), description: '' } : whole;
  const json = /[":,[{]/.test(text) ? [JSON.stringify(input) ?? ''] : [];
  const isRoutine = !isMcpTool(name) && ROUTINE_FIELDS.includes(text);
  const namesField = !isRoutine && listFields(input).some(([key]) => key === text);
  return namesField || holdsText({ name, input }, [...json, ...listStrings(input)], text);
}

export function comesBefore(use: Use, other: Use): boolean {
  return (use.index - other.index || use.step - other.step) < 0;
}
