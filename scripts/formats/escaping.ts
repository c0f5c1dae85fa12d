import { literalRegex } from '../workspace/text.ts';
import type { Literal } from './checks.ts';
import type { Escaping } from './placeholder-syntax.ts';
import { planShellQuoting } from './shell-quoting.ts';
import { findScopeKind, splitToolRule } from './tool-rules.ts';

/** `before` and `after` are the rest of the literal, with a letter in place of every other placeholder. */
type Planner = (before: string, after: string) => Escaping;

/** A row's value cannot stand where the template puts it. The message never quotes the value. */
export class RowError extends Error {}

const dropEscapes = (pattern: string): string => pattern.replace(/\\./gs, 'x');
const isInBrackets = (before: string): boolean => /\[[^\]]*$/.test(dropEscapes(before));

const planText: Planner = () => ({ escape: (value) => value });

const planRegex: Planner = (before, after) => {
  if (dropEscapes(before).endsWith('\\')) return { fault: 'follows a backslash. Remove the backslash.' };
  if (!isInBrackets(before)) return { escape: (value) => `(?:${literalRegex(value)})` };
  if (/[^[]-$/.test(dropEscapes(before)) || /^(?:-[^\]]|\^)/.test(after)) {
    return { fault: 'could become part of a range. Move it to the end of the brackets, away from `-` and `^`.' };
  }
  return { escape: (value) => value.replace(/[\\^[\]-]/g, '\\$&') };
};

/** In a path a backslash separates folders, so only some characters can be escaped with one. */
const escapeGlob = (value: string): string =>
  value
    .replaceAll('\\', '/')
    .replace(/[[\]{}()!+@|]/g, '\\$&')
    .replace(/[*?,"]/g, '[$&]');

const planGlob: Planner = (before) =>
  isInBrackets(before) ? { fault: 'is inside the square brackets of a path. Move it out.' } : { escape: escapeGlob };

const planTool: Planner = (before, after) => {
  const kind = before.includes('(') ? findScopeKind(splitToolRule(`${before}x${after}`).name) : 'name';
  if (kind === 'path') return planGlob(before, after);
  return {
    escape(value) {
      if (kind === 'name' && /[(),]/.test(value))
        throw new RowError('A cell that names a tool has a bracket or comma.');
      return value.replaceAll('*', '[*]');
    },
  };
};

const PLANNERS: Record<Literal, Planner> = {
  text: planText,
  count: planText,
  field: planText,
  number: planText,
  date: planText,
  margin: planText,
  schema: () => ({ fault: 'names a schema, which is the same for every row. Write the name of the file.' }),
  regex: planRegex,
  path: planGlob,
  glob: planGlob,
  tool: planTool,
  command: planShellQuoting,
};

export function planEscaping(type: Literal, before: string, after: string): Escaping {
  return PLANNERS[type](before, after);
}
