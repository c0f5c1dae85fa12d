// Claude Code does not load a CLAUDE.md that its settings deny reading, and says nothing. A standalone agent would
// then work with no instructions, so such rules are left to the guard.
import picomatch from 'picomatch';
import { splitToolRule } from '../formats/tool-rules.ts';
import { toolName } from '../formats/tools.ts';

const STARTS_OUTSIDE = /^(\/\/|~\/|\.\.\/)/;
const HIDDEN_NAME = /\/\.\w/;

/** The folder can be moved anywhere, so a path from outside it is safe only if it names something like `.ssh`. */
export function mayHideInstructions(rule: string): boolean {
  if (toolName(rule) !== 'Read') return false;
  const path = splitToolRule(rule).scope || '*';
  if (STARTS_OUTSIDE.test(path)) return !HIDDEN_NAME.test(path);
  return picomatch.isMatch('CLAUDE.md', path.replace(/^\.?\/(?=.)/, ''), { nocase: true });
}
