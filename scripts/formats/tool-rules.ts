import { BUILT_IN_TOOLS } from './tools.ts';

export type ScopeKind = 'command' | 'path' | 'domain' | 'name';

/** What the part in brackets is about, for the tools that take one. */
const SCOPE_KINDS = new Map<string, ScopeKind>([
  ['Bash', 'command'],
  ['PowerShell', 'command'],
  ['Monitor', 'command'],
  ['Read', 'path'],
  ['Write', 'path'],
  ['Edit', 'path'],
  ['NotebookEdit', 'path'],
  ['WebFetch', 'domain'],
  ['Agent', 'name'],
  ['Skill', 'name'],
]);

/** By lower-case name. `Task` is the older name of `Agent`. */
const SPELLINGS = new Map([...BUILT_IN_TOOLS.map((tool) => [tool.toLowerCase(), tool] as const), ['task', 'Agent']]);

export function findScopeKind(name: string): ScopeKind | undefined {
  return SCOPE_KINDS.get(name);
}

/** A check's tool: `bash(rm *)` has the name `Bash` and the scope `rm *`. */
export function splitToolRule(rule: string): { name: string; scope?: string } {
  const [, typed = rule, scope] = /^([^(]*)\((.*)\)\s*$/s.exec(rule) ?? [];
  const name = typed.trim();
  return { name: SPELLINGS.get(name.toLowerCase()) ?? name, scope: scope?.trim() };
}
