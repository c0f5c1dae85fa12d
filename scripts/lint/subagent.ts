import { error, type FileFinding, warning } from '../formats/finding.ts';
import type { FrontMatter } from '../formats/front-matter.ts';
import { BUILT_IN_TOOLS, EDIT_TOOLS, isMcpTool, toList, toolName } from '../formats/tools.ts';

type Rule = (matter: FrontMatter) => FileFinding[];

const hasText = (value: unknown): boolean => typeof value === 'string' && value !== '';

const requiredKeys: Rule = ({ data, placeOf }) =>
  ['name', 'description']
    .filter((key) => !hasText(data[key]))
    .map((key) =>
      error(
        placeOf(key),
        `no-${key}`,
        `Claude Code drops an agent without a ${key}. Add \`${key}:\` with one line of text.`,
      ),
    );

const loadableName: Rule = ({ data: { name }, placeOf }) =>
  /^-|:/.test(String(name))
    ? [
        error(
          placeOf('name'),
          'name',
          'Claude Code drops an agent whose name has a colon, or starts with a hyphen. Use lower case, digits and hyphens.',
        ),
      ]
    : [];

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isListWhere = (value: unknown, fits: (item: Record<string, unknown>) => boolean): boolean =>
  Array.isArray(value) && value.every((item) => isMapping(item) && fits(item));

/** Claude Code skips other faulty hooks, but will not run an agent without those that guard its tools. */
const guardingHooks: Rule = ({ data: { hooks }, placeOf }) => {
  const isSound = (groups: unknown): boolean =>
    !groups || isListWhere(groups, (group) => isListWhere(group.hooks, (hook) => Boolean(hook.type)));
  if (!hooks || (isMapping(hooks) && [hooks.PreToolUse, hooks.PermissionRequest].every(isSound))) return [];
  const message =
    'Claude Code drops an agent with hooks in this shape. Under each event, list `matcher` and `hooks`, and give each hook a `type` and a `command`.';
  return [error(placeOf('hooks'), 'hooks', message)];
};

/** Former names that Claude Code still takes for TaskStop. */
const ALIASES = ['KillShell', 'KillBash'];

/** Tools that Claude Code no longer has, and what does their work now. */
const SUCCESSORS = new Map([
  ['MultiEdit', 'Edit'],
  ['LS', 'Glob'],
  ['NotebookRead', 'Read'],
  ['BashOutput', 'Read'],
  ['TaskOutput', 'Read'],
  ['SlashCommand', 'Skill'],
  ['TodoRead', 'TaskList'],
  ['TodoWrite', 'TaskCreate and TaskUpdate'],
]);

function explainUnknown(tool: string): string {
  const successor = SUCCESSORS.get(toolName(tool));
  if (successor) return `Claude Code no longer offers ${tool}, and skips the name. Use ${successor} instead.`;
  const meant = BUILT_IN_TOOLS.find((known) => known.toLowerCase() === toolName(tool).toLowerCase());
  const fix = meant ? `Write ${meant}.` : 'Remove it, or name the tool that replaced it.';
  return `"${tool}" is not a tool that we know, and Claude Code skips unknown ones. ${fix}`;
}

export function unknownTools({ data, placeOf }: FrontMatter, key: string): FileFinding[] {
  return (isMapping(data[key]) ? [] : (toList(data[key]) ?? []))
    .filter((tool) => tool !== '*' && !isMcpTool(tool) && ![...BUILT_IN_TOOLS, ...ALIASES].includes(toolName(tool)))
    .map((tool) => warning(placeOf(key), 'unknown-tool', explainUnknown(tool)));
}

const toolsAsList: Rule = ({ data: { tools }, placeOf }) =>
  tools === null || isMapping(tools)
    ? [
        warning(
          placeOf('tools'),
          'no-tools',
          '`tools` is not a list, so Claude Code gives this agent no tools. Write `tools: Read, Grep`, with those that it needs.',
        ),
      ]
    : [];

const memoryWrites: Rule = ({ data, placeOf }) => {
  const tools = toList(data.tools);
  if (!data.memory || !tools || tools.some((tool) => tool === '*' || EDIT_TOOLS.includes(toolName(tool)))) return [];
  const message =
    '`memory` adds Write and Edit, so this read-only agent can write. Remove `memory`, or list those tools.';
  return [warning(placeOf('memory'), 'wide-permission', message)];
};

const RULES: Rule[] = [
  requiredKeys,
  loadableName,
  guardingHooks,
  toolsAsList,
  (matter) => unknownTools(matter, 'tools'),
  memoryWrites,
];

/** What holds for any Claude Code subagent file, ours or not. */
export function lintSubagent(matter: FrontMatter): FileFinding[] {
  return RULES.flatMap((rule) => rule(matter));
}
