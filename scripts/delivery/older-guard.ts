// Before set-up 3, an awk program held an agent to its scopes, and let some calls through.
import type { Blueprint } from '../render/blueprint.ts';
import { hasScopes } from '../render/guard.ts';
import type { VerdictRecord } from '../workspace/evidence.ts';
import { readText } from '../workspace/files.ts';
import { isUnchecked } from '../workspace/misread.ts';

/** Today's guard may refuse a call that those trials made. */
export function wasTestedWithOlderGuard(blueprint: Blueprint, { environment }: VerdictRecord): boolean {
  return environment.backend === 'claude' && isUnchecked(environment) && hasScopes(blueprint);
}

/** A warning when one of an agent's installed files holds that program, with a scope among its rules. */
export function warnOfOlderGuard(name: string, files: string[]): string[] {
  const hasOlderGuard = files
    .filter((file) => file.endsWith(`/agents/${name}.md`) || file.endsWith('/.claude/settings.json'))
    .flatMap((file) => [...(readText(file) ?? '').matchAll(/\bALLOW=(.*?) LC_ALL=C awk /gs)])
    .some(([, rules]) => rules?.includes('('));
  const fix = `Run \`agentspawn validate ${name}\`, and deliver it again.`;
  return hasOlderGuard
    ? [`Warning: It was installed with an older guard, which lets some calls past its limits. ${fix}`]
    : [];
}
