import { createContext, Script } from 'node:vm';
import { isExact, toRegex } from '../formats/checks.ts';

const REGEX_TIMEOUT_MS = 2000;
const SHORT_TEXT = 10;
const FOLDED_AT_ONCE = 2 ** 15;

/** Ligatures, the ellipsis and full-width ASCII. The rest of NFKC changes meaning: it reads 10² as 102. */
const COMPATIBLE = /[\uFB00-\uFB06\u2026\uFF01-\uFF5E]/g;

/** In a pattern, a look-alike within a word or phrase is text. Anywhere else it may be the very thing looked for. */
const WITHIN_TEXT = /(?<=(?<!\\)[\p{L}\p{N}])[\p{Zs}\u2010-\u2013\u2019](?=[\p{L}\p{N}])(?![^[]*\])/gu;

/** The form in which text that looks the same compares the same. */
export function foldText(text: string): string {
  return text
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(COMPATIBLE, (character) => character.normalize('NFKC'))
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(/(?! )\p{Zs}/gu, ' ')
    .replace(/[\u2010-\u2013\u2212\uFE63]/g, '-')
    .replace(/[\u2018\u2019\u02BC]/g, "'")
    .replace(/[\u201C\u201D]/g, '"')
    .normalize();
}

/** A literal of punctuation alone, as in "reply lacks `–`", is about those very characters, so it is not folded. */
function chooseFold(literal: string): (text: string) => string {
  return /[\p{L}\p{N}\p{So}]/u.test(literal) ? foldText : (text) => text.normalize();
}

/** Folding copies a text several times, so a long one is folded a few lines at a time. */
export function containsText(text: string, part: string): boolean {
  if (text.includes(part)) return true;
  const fold = chooseFold(part);
  const wanted = fold(part);
  let recent = '';
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = text.indexOf('\n', start + FOLDED_AT_ONCE) + 1 || text.length;
    recent = recent.slice(-wanted.length) + fold(text.slice(start, end));
    if (recent.includes(wanted)) return true;
  }
  return wanted === '';
}

/** Also as Markdown shows it, where `**Total:** 12` reads "Total: 12" and `A\_B` reads "A_B". */
export function showsText(markdown: string, part: string): boolean {
  return containsText(markdown, part) || containsText(markdown.replace(/[*`]|\\(?=[^\p{L}\p{N}\s])/gu, ''), part);
}

export function equalsText(text: string, other: string): boolean {
  const fold = chooseFold(other);
  return fold(text).trim() === fold(other).trim();
}

/** Only a script can be given a time limit. Making a context is slow, so all searches share one. */
let sandbox: { context: object; script: Script } | undefined;

function search(pattern: RegExp, text: string): string | undefined {
  // A time limit starts a thread, which a few characters are not worth.
  if (text.length <= SHORT_TEXT) return pattern.exec(text)?.[0];
  sandbox ??= { context: createContext(), script: new Script('pattern.exec(text)?.[0]') };
  Object.assign(sandbox.context, { pattern, text });
  return sandbox.script.runInContext(sandbox.context, { timeout: REGEX_TIMEOUT_MS });
}

/** The first match, in the text as written or else folded. Throws when the search takes too long. */
export function findMatch(text: string, source: string): string | undefined {
  if (isExact(source)) return search(toRegex(source), text);
  const pattern = source.normalize();
  const written = text.normalize();
  const namesCodePoints = /\\[xu]/.test(source);
  const found = search(toRegex(pattern), written);
  if (found !== undefined || namesCodePoints) return found;
  const foldedPattern = pattern.replace(WITHIN_TEXT, foldText);
  const folded = foldText(text);
  return folded === written && foldedPattern === pattern ? undefined : search(toRegex(foldedPattern), folded);
}
