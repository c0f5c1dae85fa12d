import { error, type Finding, warning } from '../formats/finding.ts';
import type { FrontMatter } from '../formats/front-matter.ts';
import { BUILT_IN_TOOLS, EDIT_TOOLS, isMcpTool, toList, toolName } from '../formats/tools.ts';

type Rule = (matter: FrontMatter) => Finding[];

const hasText = (value: unknown): boolean => typeof value === 'string' && value.trim() !== '';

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

export function unknownTools({ data, placeOf }: FrontMatter, key: string): Finding[] {
  return (toList(data[key]) ?? [])
    .filter((tool) => tool !== '*' && !isMcpTool(tool) && !BUILT_IN_TOOLS.includes(toolName(tool)))
    .map((tool) => {
      const meant = BUILT_IN_TOOLS.find((known) => known.toLowerCase() === toolName(tool).toLowerCase());
      const mend = meant ? `Write ${meant}.` : 'Remove it, or name the tool that replaced it.';
      return warning(
        placeOf(key),
        'unknown-tool',
        `"${tool}" is not a tool that we know, and Claude Code skips unknown ones. ${mend}`,
      );
    });
}

const memoryWrites: Rule = ({ data, placeOf }) => {
  const tools = toList(data.tools);
  if (!data.memory || !tools || tools.some((tool) => tool === '*' || EDIT_TOOLS.includes(toolName(tool)))) return [];
  const message =
    '`memory` adds Write and Edit, so this read-only agent can write. Remove `memory`, or list those tools.';
  return [warning(placeOf('memory'), 'wide-permission', message)];
};

const RULES: Rule[] = [requiredKeys, (matter) => unknownTools(matter, 'tools'), memoryWrites];

/** What holds for any Claude Code subagent file, ours or not. */
export function lintSubagent(matter: FrontMatter): Finding[] {
  return RULES.flatMap((rule) => rule(matter));
}
