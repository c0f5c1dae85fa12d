import { findMatch } from '../checks/text.ts';
import { isExact } from '../formats/checks.ts';
import { type LiteralRule, refuse, warn } from './doubt.ts';

/** `\d`, `a.*b`, `a|b`, `[0-9]`, `^a`, `\$` or `a\.b`. */
const REGEX_SYNTAX =
  /\\[bdsw](?![a-z]{2})|^\\b|\w\.[*+]\w|^\(?[\w -]*\w(\|\w[\w -]*)+\)?$|\[(0-9|a-z|A-Z)|^\^\w|\\\$|^[^\\]*\w\\\.\w/;
/** A star at either end of a word, unless the two make it bold. */
const WILDCARD = /^(?!\*\*.*\*\*$)(?=.*\w)(\*|.*\*$|.*\/\*)/;
/** Three or more single words, as in `sorry, apologize, regret`. */
const WORD_LIST = /^([^\s,;]+[,;] ){2,}(or )?[^\s,;]+$/;

export const doubtText: LiteralRule = (text, { kind }) => {
  const instead = kind.startsWith('reply')
    ? '`reply matches` or `reply does not match`'
    : kind.startsWith('field')
      ? 'a `pattern` in `reply fits schema`'
      : kind.startsWith('tool')
        ? 'a scope such as `Bash(rm *)`, or `run`'
        : '`file … matches` or `run`';
  const message = `\`${text}\` is compared as plain text, not as a pattern. For a pattern, use ${instead}.`;
  if (/^\(\?i\)|^\/.+\/i$/.test(text)) return refuse(message);
  const forbids = /lacks|not-called/.test(kind);
  if (forbids && WORD_LIST.test(text)) return warn(`\`${text}\` is read as one phrase. Write a check for each word.`);
  const isPattern = REGEX_SYNTAX.test(text) ? forbids || kind === 'reply-contains' : forbids && WILDCARD.test(text);
  return isPattern ? warn(message) : undefined;
};

const FOR_WHOLE_TEXT =
  'To describe the whole text, put `(?<![\\s\\S])` before the pattern and `(?![\\s\\S])` after it.';

/** Valid patterns that seldom mean what they were written for. */
const REGEX_SLIPS: [RegExp, string][] = [
  [/(?<!\\)\\\\[bdsw.](?![a-z]{2})/, 'looks for a backslash. Write one backslash, as in `\\d`.'],
  [/(?<!\\)\$(\d|\\d|\[[\d\\])(?![^[]*\])/, 'has `$`, which is the end of a line. For a dollar sign, write `\\$`.'],
  [/(?<!\\)\{(,\d+|\d+, \d*)\}/, 'has braces that are matched as text. Write a count as `{0,4}`, with no space.'],
  [
    /\\b(?!\w)\p{L}|(?!\w)\p{L}\\b/u,
    'has `\\b`, which knows only ASCII letters. Write `(?<!\\p{L})` before the word and `(?!\\p{L})` after it.',
  ],
  [
    /(?<!\\)\[(\w{2,}(\|[\w ]+)+|[A-Za-z ]*([A-Za-z])[A-Za-z ]*\3[A-Za-z ]*)\]/,
    'has square brackets, which match one character. Write `(a|b)` for a choice, or `\\[` for a bracket.',
  ],
];
const ONE_LINE_IS_ENOUGH = /^\^(\.\{\d+,\d+\}|\[\^[^\]]+\]\+)\$$/;

const NEGATIVE_LOOKAHEAD = /^(?:\(\?i\))?\^?\(\?!(?:\[\\s\\S\]|\[\^\]|\((?:\?:)?\.\|\\n\)|.*\)\.[*+]?\$?$)/;

export const doubtRegex: LiteralRule = (source, { kind }) => {
  const [, inner = '', flags] = /^\/(.+)\/([gimsu]{0,4})$/.exec(source) ?? [];
  if (inner) {
    const message = `The slashes of \`${source}\` are matched as text. Write \`${flags?.includes('i') ? '(?i)' : ''}${inner}\`, or \`\\/\` for a first slash that is meant.`;
    return flags || /^\^|\$$|\\/.test(inner) ? refuse(message) : warn(message);
  }
  if (/\\[AZzhQ]|\[:[a-z]+:\]\]/.test(source.replaceAll('\\\\', ''))) {
    return refuse(
      'JavaScript has no `\\A`, `\\Z`, `\\h`, `\\Q` or `[[:digit:]]`, and reads them as letters. Write `(?<![\\s\\S])` for the start, `(?![\\s\\S])` for the end, and `\\d` for a digit.',
    );
  }
  if (/^r(["']).+\1$/.test(source))
    return warn(`The \`r\` and the quotes of \`${source}\` are matched as text. Remove them.`);
  const [, slip] = REGEX_SLIPS.find(([pattern]) => pattern.test(source)) ?? [];
  if (slip) return warn(`\`${source}\` ${slip}`);
  const matches = (text: string): boolean => findMatch(text, source) !== undefined;
  if (kind === 'reply-does-not-match') {
    return ['', 'x', '0 !'].every(matches)
      ? refuse(`\`${source}\` matches any reply. Use \`+\` for \`*\`.`)
      : undefined;
  }
  if (ONE_LINE_IS_ENOUGH.test(source)) return warn(`\`${source}\` passes if any one line fits. ${FOR_WHOLE_TEXT}`);
  const anchor = isExact(source) ? /(?<![\\[])[$^]/ : /\(\?<!|\(\?!\[\\s\\S\]\)/;
  const isAnchored = anchor.test(source) && !/^(?:\(\?i\))?\^/.test(source);
  if (isAnchored || !(NEGATIVE_LOOKAHEAD.test(source) || matches(''))) return undefined;
  return refuse(
    `\`${source}\` passes on almost any text, since one line or an empty stretch is enough for a match. To forbid something, write \`reply does not match\`. ${FOR_WHOLE_TEXT}`,
  );
};
