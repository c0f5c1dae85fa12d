import { stringify } from 'smol-toml';
import { toGeminiTools } from '../formats/gemini-tools.ts';
import { EDIT_TOOLS, isScoped, READ_TOOLS, toolName } from '../formats/tools.ts';
import type { Turn } from './backend.ts';

const LOOKING = [...READ_TOOLS, 'WebSearch', 'Skill'];

/** What each permission allows at most. Absent: everything. */
const MOST: Partial<Record<Turn['permission'], string[]>> = {
  'read-only': LOOKING,
  'safe-edit': [...LOOKING, ...EDIT_TOOLS, 'WebFetch'],
};

/** `Bash(git log *)` becomes a rule on the command's first words. Another scope cannot be kept, so it grants nothing. */
function allowing(rule: string): object[] {
  const [, commandPrefix] = /^Bash\(([^*]+?)[ :]?\*?\)$/.exec(rule) ?? [];
  const names = commandPrefix || !isScoped(rule) ? toGeminiTools(rule) : [];
  return names.length > 0 ? [{ toolName: names, commandPrefix, decision: 'allow', priority: 999 }] : [];
}

/** No approval mode holds by itself: headless, a model can enter plan mode, leave it, and find every tool allowed. */
export function renderPolicy({ permission, tools }: Turn): string | undefined {
  const most = MOST[permission];
  const granted = tools?.filter((tool) => most?.includes(toolName(tool)) ?? true) ?? most;
  return (
    granted && stringify({ rule: [{ toolName: '*', decision: 'deny', priority: 998 }, ...granted.flatMap(allowing)] })
  );
}
