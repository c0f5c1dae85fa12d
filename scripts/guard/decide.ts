// Holds one tool call against an agent's `tools` and `disallowedTools`.
import { findLimitKind, isWholeTool, listBoundTools, readFieldScope } from '../formats/limit-scopes.ts';
import { splitToolRule } from '../formats/tool-rules.ts';
import { matchesWildcard } from '../shell/patterns.ts';
import { checkNamedFiles, SCOPE_TESTS } from './scopes.ts';
import type { GuardedCall, GuardRules } from './types.ts';

/** `mcp__tracker` is every tool of that server. */
export function namesTool(rule: string, tool: string): boolean {
  const { name } = splitToolRule(rule);
  return matchesWildcard(name, tool) || (/^mcp__(?!.+__)/.test(name) && tool.startsWith(`${name}__`));
}

function hasField(name: string, scope: string, { input }: GuardedCall): boolean {
  const { field = '', value = '' } = readFieldScope(name, scope) ?? {};
  const given = field && Object.hasOwn(input, field) ? [input[field]].flat() : [];
  const wanted = value.replace(/^(["'])(.*)\1$/s, '$2').toLowerCase();
  return given.some((item) => matchesWildcard(wanted, String(item).trim().toLowerCase()));
}

/** Nothing unless the rule denies the call. Otherwise a sentence to add to the refusal, or an empty one. */
function checkDenied(rule: string, call: GuardedCall): string | undefined {
  const { name, scope = '' } = splitToolRule(rule);
  if (namesTool(rule, call.tool) && (isWholeTool(rule, 'deny') || hasField(name, scope, call))) return '';
  const kind = findLimitKind(call.tool);
  if (!kind || !scope || !listBoundTools(name).includes(call.tool)) return undefined;
  const isAboutFiles = kind === 'command' && (name === 'Read' || name === 'Edit');
  return isAboutFiles ? checkNamedFiles(name, scope, call) : SCOPE_TESTS[kind].deny(scope, call);
}

/** What to tell the model, when the call is refused. */
export function findRefusal({ allow, deny }: GuardRules, call: GuardedCall): string | undefined {
  for (const rule of deny) {
    const detail = checkDenied(rule, call);
    if (detail !== undefined) return `This agent may not use ${rule}. ${detail}`.trim();
  }
  const granted = allow.filter((rule) => namesTool(rule, call.tool));
  if (granted.some((rule) => isWholeTool(rule, 'allow'))) return undefined;
  const kind = findLimitKind(call.tool);
  if (!kind || granted.length === 0) return `This agent may not use ${call.tool}.`;
  const scopes = granted.flatMap((rule) => splitToolRule(rule).scope || []);
  const detail = SCOPE_TESTS[kind].allow(scopes, call);
  return detail === undefined ? undefined : `This agent is limited to ${granted.join(', ')}. ${detail}`.trim();
}
