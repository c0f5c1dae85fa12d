import { EDIT_TOOLS, isScoped, READ_TOOLS, toolName } from '../formats/tools.ts';
import type { Turn } from './backend.ts';

type Limits = Pick<Turn, 'permission' | 'tools' | 'readable'>;
type Action = 'allow' | 'deny';

/** By permission, then by pattern. The last rule that matches counts. */
export type Rules = Record<string, Action | Record<string, Action>>;

/** The OpenCode permission that stands for each of Claude Code's tools. */
const PERMISSIONS: Record<string, string> = {
  Read: 'read',
  Grep: 'grep',
  Glob: 'glob',
  Write: 'edit',
  Edit: 'edit',
  Bash: 'bash',
  WebFetch: 'webfetch',
  WebSearch: 'websearch',
  Skill: 'skill',
};

const LOOKING = [...READ_TOOLS, 'WebSearch', 'Skill'];

/** What each level allows at most. Absent: everything. */
const MOST: Partial<Record<Turn['permission'], string[]>> = {
  'read-only': LOOKING,
  'safe-edit': [...LOOKING, ...EDIT_TOOLS, 'WebFetch', 'Bash'],
};

/** OpenCode's own default, which a plain `allow` would undo. */
const NO_SECRETS: Rules[string] = { '*': 'allow', '*.env': 'deny', '*.env.*': 'deny', '*.env.example': 'allow' };

const parseCommand = (rule: string): string | undefined => /^Bash\((.+)\)$/.exec(rule)?.[1]?.replace(/:\*$/, ' *');

const allowOnly = (patterns: string[]): Record<string, Action> => ({
  '*': 'deny',
  ...Object.fromEntries(patterns.map((pattern) => [pattern, 'allow'])),
});

function listGranted({ permission, tools }: Limits): string[] | undefined {
  const most = MOST[permission];
  return tools?.filter((tool) => most?.includes(toolName(tool)) ?? true) ?? most;
}

export function buildRules(limits: Limits): Rules {
  const granted = listGranted(limits);
  if (!granted) return { '*': 'allow' };
  const whole = granted.flatMap((tool) => PERMISSIONS[tool] ?? []);
  const commands = granted.flatMap((tool) => parseCommand(tool) ?? []);
  const isFree = limits.permission === 'yolo';
  return {
    ...allowOnly(whole),
    ...(commands.length > 0 && !whole.includes('bash') && { bash: allowOnly(commands) }),
    ...(whole.includes('read') && !isFree && { read: NO_SECRETS }),
    external_directory: isFree ? 'allow' : allowOnly((limits.readable ?? []).map((folder) => `${folder}/*`)),
  };
}

export function listUnenforced(limits: Limits): string[] {
  const granted = listGranted(limits) ?? [];
  const lost = granted.filter((tool) => isScoped(tool) && !parseCommand(tool));
  return [
    ...lost.map((rule) => `OpenCode cannot keep the scope of ${rule}, so that rule grants nothing.`),
    ...(granted.includes('Write') === granted.includes('Edit')
      ? []
      : ['OpenCode has one permission for Write and Edit, so the agent has both.']),
  ];
}
