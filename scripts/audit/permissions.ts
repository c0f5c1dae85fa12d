import { type FileFinding, warning } from '../formats/finding.ts';
import { BUILT_IN_TOOLS, isScoped, mayWrite, toList, withoutTools } from '../formats/tools.ts';
import { isGuarded } from '../render/guard.ts';
import type { Item } from './item.ts';

const CLAIMS_READ_ONLY =
  /\bread[- ]only\b(?! (replica|mode|file|field|access to))|\b(never|without) (modif|edit|chang|writ)\w* (any|the )?\s*(file|code|thing|it\b)/i;

/** The key at fault, and why. */
type Rule = (item: Item) => [key: string, message: string] | false | undefined;

const listsTools = ({ data }: Item): boolean => 'tools' in data;

const FOR_AGENTS: Rule[] = [
  (item) => {
    const key = ['allowed-tools', 'allowedTools', 'allowed_tools'].find((candidate) => item.data[candidate]);
    return (
      key !== undefined &&
      !listsTools(item) && [key, `An agent ignores \`${key}\`, so this one has every tool. Write \`tools:\`.`]
    );
  },
  ({ data, plugin }) => {
    // Claude Code ignores the hooks of a plugin's agent.
    if (!plugin && isGuarded(data.hooks, 'Bash')) return false;
    const scoped = toList(data.tools)?.find((tool) => tool.startsWith('Bash('));
    return (
      scoped !== undefined && [
        'tools',
        `${scoped} gives the agent all of Bash: a scope under \`tools\` is not enforced. Limit it with a PreToolUse hook, or drop Bash.`,
      ]
    );
  },
  ({ data, plugin }) =>
    data.permissionMode === 'bypassPermissions' &&
    !plugin && [
      'permissionMode',
      'This agent asks to run every tool without a prompt. Remove the key, and allow what it needs in settings.',
    ],
  (item) => {
    const { tools, disallowedTools, permissionMode } = item.data;
    const listed = listsTools(item)
      ? (toList(tools) ?? []).flatMap((tool) => (tool === '*' ? BUILT_IN_TOOLS : tool))
      : undefined;
    const writers = withoutTools(listed ?? BUILT_IN_TOOLS, toList(disallowedTools) ?? []).filter(
      (tool) => !isScoped(tool) && mayWrite([tool]),
    );
    const isBelied = CLAIMS_READ_ONLY.test(item.description) && writers.length > 0 && permissionMode !== 'plan';
    return (
      isBelied && [
        listed ? 'tools' : 'description',
        `It is described as read-only, but can write with ${writers.join(', ')}. List only Read, Grep and Glob under \`tools\`.`,
      ]
    );
  },
];

const FOR_SKILLS: Rule[] = [
  ({ data }) =>
    toList(data['allowed-tools'])?.some((tool) => /^(Bash(\(:?\*\))?|\*)$/.test(tool)) && [
      'allowed-tools',
      '`allowed-tools` grants, and does not limit: this lets any shell command run without a prompt. Scope it, as in Bash(git status *).',
    ],
];

/** Where an item may do more than a reader of its front matter would think. */
export function widePermissions(item: Item): FileFinding[] {
  return (item.kind === 'agent' ? FOR_AGENTS : FOR_SKILLS).flatMap((rule) => {
    const [key, message] = rule(item) || [];
    return key && message ? [warning(item.placeOf(key), 'wide-permission', message)] : [];
  });
}
