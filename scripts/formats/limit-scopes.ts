// Which scopes of `tools` and `disallowedTools` the guard understands. Lint refuses all others.
import { findScopeKind, type ScopeKind, splitToolRule } from './tool-rules.ts';
import { EDIT_TOOLS, isMcpTool, READ_TOOLS } from './tools.ts';

const SHELL_TOOLS = ['Bash', 'Monitor'];

/** A denied scope also binds the other tools that can do the same. */
const BOUND_TOOLS = new Map([
  ['Read', [...READ_TOOLS, ...EDIT_TOOLS, ...SHELL_TOOLS]],
  ['Edit', [...EDIT_TOOLS, ...SHELL_TOOLS]],
  ['Bash', SHELL_TOOLS],
]);

/** The fields that a scope of each kind is about, and so does not name. */
const OWN_FIELDS: Record<ScopeKind, string[]> = {
  command: ['command'],
  path: ['file_path', 'notebook_path', 'path'],
  domain: ['domain', 'url'],
  name: [],
};

/** The fields of Agent and Skill, to tell `model:opus` from a plugin's `acme:reviewer`. */
const NAME_FIELDS = ['subagent_type', 'model', 'isolation', 'run_in_background', 'skill', 'args'];

export function listBoundTools(name: string): string[] {
  return BOUND_TOOLS.get(name) ?? [name];
}

export function findLimitKind(name: string): ScopeKind | undefined {
  return READ_TOOLS.includes(name) ? 'path' : findScopeKind(name);
}

/** `Bash(*)` is all of Bash. An allowed `Read(*)` is not all of Read, since it stays in the project. */
export function isWholeTool(rule: string, side: 'allow' | 'deny'): boolean {
  const { name, scope } = splitToolRule(rule);
  if (scope === undefined) return !rule.includes('(');
  return side === 'deny' ? /^\*?$/.test(scope) : scope === '*' && findLimitKind(name) !== 'path';
}

function splitField(scope: string): { field: string; value: string } | undefined {
  const [, field, value] = /^([\w-]+)\s*:\s*(.+)$/s.exec(scope) ?? [];
  return field && value ? { field, value } : undefined;
}

/** A denied scope such as `state:closed` is about one field of the call. */
export function readFieldScope(name: string, scope: string): ReturnType<typeof splitField> {
  const kind = findLimitKind(name);
  const pair = splitField(scope);
  return pair && kind && OWN_FIELDS[kind].includes(pair.field) ? undefined : pair;
}

const ONLY_DENIED = 'Only `disallowedTools` can name a field: list the tool, and deny the values there.';

/** How to write a rule that the guard would not hold as it stands. Nothing for a sound one. */
export function findScopeFix(rule: string, side: 'allow' | 'deny'): string | undefined {
  if (!/^[^()]+(\([^()]*\))?$/.test(rule)) return 'Give a tool one scope, with no brackets inside it.';
  if (isWholeTool(rule, side)) return undefined;
  const { name, scope } = splitToolRule(rule);
  if (!scope) return `Write ${name} alone, or give it a scope.`;
  const { field = '', value = '' } = splitField(scope) ?? {};
  if (isMcpTool(name) && field) return side === 'deny' ? undefined : ONLY_DENIED;
  if (isMcpTool(name)) return `Write ${name} alone, or deny the value of a field, as in ${name}(state:closed).`;
  const kind = findLimitKind(name);
  if (!kind) return `${name} takes no scope.`;
  if (kind === 'name') return side === 'allow' && NAME_FIELDS.includes(field) ? ONLY_DENIED : undefined;
  if (kind === 'domain')
    return /^domain:\s*[\w*.-]+$/.test(scope) ? undefined : 'Name a host alone, as in WebFetch(domain:example.com).';
  if (OWN_FIELDS[kind].includes(field) && value !== '*') return `Write ${name}(${value}).`;
  return kind === 'path' && scope.startsWith('!')
    ? 'A path cannot start with `!`. Name the paths to cover.'
    : undefined;
}
