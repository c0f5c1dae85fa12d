import { isScoped } from '../formats/tools.ts';
import { describeLostScope, listGranted, listOpenShell, type TurnLimits } from './grants.ts';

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

/** OpenCode's own default, which a plain `allow` would undo. */
const NO_SECRETS: Rules[string] = { '*': 'allow', '*.env': 'deny', '*.env.*': 'deny', '*.env.example': 'allow' };

const parseCommand = (rule: string): string | undefined => /^Bash\((.+)\)$/.exec(rule)?.[1]?.replace(/:\*$/, ' *');

const allowOnly = (patterns: string[]): Record<string, Action> => ({
  '*': 'deny',
  ...Object.fromEntries(patterns.map((pattern) => [pattern, 'allow'])),
});

/** Version 2 counts the removal of a worktree as an edit, and does not ask whether it is outside the folder. */
const EDITS_INSIDE: Rules[string] = { '*': 'allow', '/*': 'deny', '../*': 'deny' };

export function buildRules(limits: TurnLimits, version: 1 | 2 = 1): Rules {
  const granted = listGranted(limits);
  if (!granted) return { '*': 'allow' };
  const whole = granted.flatMap((tool) => PERMISSIONS[tool] ?? []);
  const commands = granted.flatMap((tool) => parseCommand(tool) ?? []);
  const isFree = limits.permission === 'yolo';
  return {
    ...allowOnly(whole),
    ...(commands.length > 0 && !whole.includes('bash') && { bash: allowOnly(commands) }),
    ...(whole.includes('read') && !isFree && { read: NO_SECRETS }),
    ...(whole.includes('edit') && !isFree && version === 2 && { edit: EDITS_INSIDE }),
    external_directory: isFree ? 'allow' : allowOnly((limits.readable ?? []).map((folder) => `${folder}/*`)),
  };
}

export function listUnenforced(limits: TurnLimits): string[] {
  const granted = listGranted(limits) ?? [];
  const lost = granted.filter((tool) => isScoped(tool) && !parseCommand(tool));
  return [
    ...lost.map((rule) => describeLostScope('OpenCode', rule)),
    ...(granted.includes('Write') === granted.includes('Edit')
      ? []
      : ['OpenCode has one permission for Write and Edit, so the agent has both.']),
    ...listOpenShell('OpenCode', limits),
  ];
}
