import { stringify } from 'smol-toml';
import { toGeminiTools } from '../formats/gemini-tools.ts';
import { EDIT_TOOLS, isScoped, READ_TOOLS, toolName } from '../formats/tools.ts';
import { literalRegex } from '../workspace/text.ts';
import type { Turn } from './backend.ts';
import { listLookupRules } from './gemini-lookup.ts';

const LOOKING = [...READ_TOOLS, 'WebSearch', 'Skill'];

/** What each permission allows at most. Absent: everything. */
const MOST: Partial<Record<Turn['permission'], string[]>> = {
  'read-only': LOOKING,
  'safe-edit': [...LOOKING, ...EDIT_TOOLS, 'WebFetch'],
};

/** `Bash(git log *)` is a rule on the command's first words, and `Bash(npm test)` one on all of it, as JSON. */
function matchCommand(rule: string): object | undefined {
  const [, command, wildcard] = /^Bash\(([^*]+?)([ :]?\*)?\)$/.exec(rule) ?? [];
  if (!command) return undefined;
  return wildcard ? { commandPrefix: command } : { commandRegex: literalRegex(JSON.stringify(command).slice(1)) };
}

/** Another scope than a command's cannot be kept, so it grants nothing. */
function allowing(rule: string): object[] {
  const match = matchCommand(rule);
  const names = match || !isScoped(rule) ? toGeminiTools(rule) : [];
  // Otherwise even the whole shell is refused `npm test 2>&1`.
  const syntax = rule === 'Bash' && { allowRedirection: true, allowCommandSubstitution: true };
  return names.length > 0 ? [{ toolName: names, ...match, ...syntax, decision: 'allow', priority: 998 }] : [];
}

/** No approval mode holds by itself: headless, a model can enter plan mode, leave it, and find every tool allowed. */
export function renderPolicy(turn: Turn): string | undefined {
  const { permission, tools } = turn;
  const most = MOST[permission];
  const granted = tools?.filter((tool) => most?.includes(toolName(tool)) ?? true) ?? most;
  if (!granted) return undefined;
  const rules = [...granted.flatMap(allowing), ...listLookupRules(turn)];
  return stringify({ rule: [{ toolName: '*', decision: 'deny', priority: 997 }, ...rules] });
}
