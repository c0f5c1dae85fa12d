import { matchLines } from '../formats/document.ts';
import { type FileFinding, warning } from '../formats/finding.ts';
import type { Item } from './item.ts';

const ABOUT_AUTHORING =
  /\b(creat|writ|build|develop|author|add|scaffold)\w* ([\w-]+ ){0,4}(skills?|plugins?|hooks?|slash commands?)\b/i;

/** What Claude Code replaces with an argument. It leaves $1.50, $1k, US$1 and \$1 alone. Few calls have over ten. */
const PLACEHOLDER = /(?<![\w\\])\$(\d(?!\w|[.,]\d)|ARGUMENTS\[\d\])/g;

const BEFORE_PRICE = /\b(costs?|priced?|fee|budget|pay|spend|under|over|about)\b[ :~*]*$|\$\d+ ?[-–] ?$/i;
const AFTER_PRICE =
  /^( (a|per) (day|week|month|year|hour|user|seat)| each\b| [mb]illion|\/(mo|day|hour|hr|year|user)| ?[-–] ?\$\d\d)/i;
const AWK_OR_SQL = /\bawk\b.*\{[^}]*$|\b(WHERE|VALUES|SET|LIMIT)\b/;

/** In a guide to writing skills or plugins, paths and placeholders are samples. */
export function teachesAuthoring({ description }: Item): boolean {
  return ABOUT_AUTHORING.test(description);
}

/** A `$2` that is plainly a price, part of an awk program or a query, or a sample in a guide. */
export function literalPlaceholders(item: Item): FileFinding[] {
  const { file, kind, data, body, bodyLine } = item;
  if (kind !== 'skill') return [];
  const isGuide = teachesAuthoring(item) && !data['argument-hint'] && !data.arguments;
  const isLiteral = ({ 0: text, index, input }: RegExpExecArray): boolean => {
    if (text.startsWith('$ARGUMENTS')) return isGuide;
    const before = input.slice(Math.max(0, index - 200), index);
    return BEFORE_PRICE.test(before) || AWK_OR_SQL.test(before) || AFTER_PRICE.test(input.slice(index + text.length));
  };
  const [first, ...others] = matchLines(body, PLACEHOLDER).filter(({ match }) => isLiteral(match));
  if (!first) return [];
  const [text] = first.match;
  const more = others.length > 0 ? ` The file has ${others.length} more.` : '';
  const message = `When the skill is called with enough arguments, Claude reads one of them in place of ${text}. Write \\${text} to keep it.${more}`;
  return [warning({ file, line: bodyLine + first.line - 1 }, 'argument-placeholder', message)];
}
