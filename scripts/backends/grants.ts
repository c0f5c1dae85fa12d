// What a permission level leaves of an agent's tools, for the CLIs that take a list of them.
import { EDIT_TOOLS, READ_TOOLS, toolName } from '../formats/tools.ts';
import type { Turn } from './backend.ts';

export type TurnLimits = Pick<Turn, 'permission' | 'tools' | 'readable'>;

const LOOKING = [...READ_TOOLS, 'WebSearch', 'Skill'];

/** What each level allows at most. Absent: everything. */
const MOST: Partial<Record<Turn['permission'], string[]>> = {
  'read-only': LOOKING,
  'safe-edit': [...LOOKING, ...EDIT_TOOLS, 'WebFetch', 'Bash'],
};

/** In Claude Code's names. Nothing when neither the level nor the agent sets a limit. */
export function listGranted({ permission, tools }: TurnLimits): string[] | undefined {
  const most = MOST[permission];
  return tools?.filter((tool) => most?.includes(toolName(tool)) ?? true) ?? most;
}

/** The same in a CLI's own names. A rule with a scope is in no such table, and so grants nothing. */
export function translateGranted(limits: TurnLimits, names: Record<string, string[]>): string[] | undefined {
  const granted = listGranted(limits);
  return granted && Object.entries(names).flatMap(([tool, own]) => (granted.includes(tool) ? own : []));
}

export function describeLostScope(cli: string, rule: string): string {
  return `${cli} cannot keep the scope of ${rule}, so that rule grants nothing.`;
}

/** For a CLI with no sandbox, whose shell `safe-edit` cannot keep to the working folder. */
export function listOpenShell(cli: string, limits: TurnLimits): string[] {
  return limits.permission === 'safe-edit' && listGranted(limits)?.includes('Bash')
    ? [`${cli} has no sandbox, so the agent's shell can write outside the working folder.`]
    : [];
}
