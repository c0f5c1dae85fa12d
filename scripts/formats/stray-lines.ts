import { stripVTControlCharacters } from 'node:util';
import { findSettingHome } from './case-settings.ts';
import { listForms } from './checks.ts';
import { error, type FileFinding, warning } from './finding.ts';
import type { Block } from './markdown.ts';
import { readsLikeUserBullet } from './simulated-user.ts';
import { CASE_KINDS } from './suite-sections.ts';

const QUOTED = String.raw`(?:\x60+[^\x60]{1,500}\x60+|["'“”„‘’´«][^\n]{1,500}?["'“”‘’´»])`;
const MAX_LINE = 2000;

function joinForms(literal: string): string {
  const toPattern = (form: string): string =>
    form
      .replace('{count}', String.raw`(?:\w+ times?|once|twice)`)
      .replace(/\{[a-z]+\}/g, () => literal)
      .replaceAll(' ', ' ?');
  return `(?:${listForms().map(toPattern).join('|')})`;
}

const LABEL = `(?:(?:judge|expect|should(?: not)?) ?:|kind ?: ?\`?(?:${CASE_KINDS.join('|')})\\b)`;
/** A check's wording, unless a sentence runs on from it: "File `a` exists in the fixture" is prose. */
const WORDING = `${joinForms(QUOTED)}(?:(?<=\`)|(?! ?[\\w,]))`;
const STARTS_AS_CHECK = new RegExp(`^(?:\\w+ ?: ?)?${WORDING}|^${LABEL}`, 'i');
const HOLDS_CHECK = new RegExp(`(?<!\\b(?:the|a|its|each|every|no) )\\b${WORDING}`, 'i');
const IS_UNQUOTED_CHECK = new RegExp(`^(?!reply is )${joinForms(String.raw`\S+`).replaceAll(' ?', ' ')}$`);
const IS_CODE_CHECK = new RegExp(`^(?=.*\`)${joinForms(QUOTED)}$`);
const STARTS_AS_ATTEMPT = /^(?:reply|files?|tool|run)\b/i;
const IS_MISSPELT_CHECK =
  /^reply(?: [\w'’]+){0,2} (?:contain|lack|match|include|mention|say)\w* `.*`\.?$|^expect\w+ ?:/i;
const PASTED_BULLET = /^\s*[•◦▪●‣]/;

const MARKER = /^\s*(?:[-+•◦▪●·‣–—−‐‑]|\*(?!.*\*)|\d+[.)])/;
const ENDS_MID_SENTENCE = /\b(?:the|an?|its|that|each|every|no|this|in|of)$/i;

/** The words of a line, without bullets, numbers, boxes, emphasis, tags and the like. */
function undecorate(text: string): string {
  return text
    .replace(/<\/?\w+>|&nbsp;|\[[ xX]\]|[*_~[\]\p{Default_Ignorable_Code_Point}]/gu, '')
    .replace(/\s+/g, ' ')
    .replace(/^\P{L}*(?:[a-z][.)] )?/u, '')
    .trim();
}

function looksLikeCheck(text: string): boolean {
  return [text, ...text.split('|').slice(1)].map(undecorate).some((words) => {
    const isAttempt = MARKER.test(text) && STARTS_AS_ATTEMPT.test(words);
    return isAttempt || STARTS_AS_CHECK.test(words) || IS_UNQUOTED_CHECK.test(words);
  });
}

/** "**Gate x**" and "Case late refund" do; "Case matters here." does not. */
function looksLikeSection(text: string): boolean {
  const words = undecorate(text);
  if (/^\s*##\w/.test(text) || /^triggers:?$/i.test(words)) return true;
  if (!/^(?:case|gate|dimension)[: ]+\S/i.test(words)) return false;
  return /^\s*(?:\\?#|[*_]|<\w)/.test(text) || /^(?:[A-Z]\w+:?(?: [\w-]+){1,3}|\w+:? [\w-]+):?$/.test(words);
}

const FATES = {
  comment: 'it is only a comment',
  prompt: 'it would be sent to the agent',
  bullet: 'it would be joined to the bullet above',
};

function checkLine(file: string, line: number, text: string, fate: keyof typeof FATES): FileFinding[] {
  const place = { file, line };
  const fix = 'Give it a line of its own that starts with a hyphen and a space, or hide it in `<!-- -->`.';
  if (looksLikeCheck(text)) {
    // In a suite from before these checks existed, such a line is an honest comment.
    const rule = /\b(field .* is|reply fits schema) /i.test(undecorate(text)) ? 'field-as-comment' : 'check-as-comment';
    return [error(place, rule, `This reads like a check, but ${FATES[fate]}. ${fix}`)];
  }
  const home = findSettingHome(undecorate(text));
  if (home) {
    const move = home === 'case' ? fix : 'Move it to the front matter, or hide it in `<!-- -->`.';
    return [error(place, 'setting-as-comment', `This reads like a setting, but ${FATES[fate]}. ${move}`)];
  }
  if (looksLikeSection(text)) {
    const message = `This reads like a section, but ${FATES[fate]}. Write two hashes, a space and a one-word id, as in \`## Case late-refund\`.`;
    return [error(place, 'section', message)];
  }
  if (fate === 'comment' && /^[\s\p{Cf}]*[>＞]/u.test(text)) {
    return [
      error(place, 'markdown', 'This reads like a turn, but it is only a comment. Retype the `>` at the margin.'),
    ];
  }
  const words = undecorate(text);
  if (readsLikeUserBullet(words))
    return [warning(place, 'simulated-user', `This may be meant for a simulated user, but ${FATES[fate]}. ${fix}`)];
  const mayBeCheck =
    HOLDS_CHECK.test(words) || IS_MISSPELT_CHECK.test(words) || (fate !== 'prompt' && PASTED_BULLET.test(text));
  return mayBeCheck
    ? [warning(place, 'check-as-comment', `This may be meant as a check, but ${FATES[fate]}. ${fix}`)]
    : [];
}

/** A line with its own `>` is the user's text, so even the very wording of a check gets only a warning. */
function checkQuotedLine(file: string, line: number, text: string): FileFinding[] {
  const words = undecorate(text);
  const isCheck = IS_CODE_CHECK.test(words);
  if (!isCheck && !(MARKER.test(text.replace(/^\s*>/, '')) && STARTS_AS_CHECK.test(words))) return [];
  const message = `This reads like a check, but ${FATES.prompt}. Remove the \`>\`, or, if it is part of the message, put it in a fenced block inside the quote.`;
  return [warning({ file, line }, 'check-as-comment', message)];
}

/** The lines of a block that were meant as a check, a setting, a section or a turn, and that Markdown reads as something else. */
export function findStrayLines(file: string, block: Block): FileFinding[] {
  if (!('lines' in block)) return [];
  let isFenced = false;
  return block.lines.flatMap((whole, index) => {
    const line = block.line + index;
    const text = stripVTControlCharacters(whole.slice(0, MAX_LINE));
    if (block.type === 'quote' && /^[ \t]*(?:[-*+] +)?>/.test(text)) {
      if (/^[\s>]*(?:```|~~~)/.test(text)) isFenced = !isFenced;
      return isFenced ? [] : checkQuotedLine(file, line, text);
    }
    const isWrapped = ENDS_MID_SENTENCE.test(block.lines[index - 1] ?? '') && /^\s*[a-z]+ /.test(text);
    if (isWrapped || (block.type === 'bullet' && index === 0)) return [];
    return checkLine(
      file,
      line,
      text,
      block.type === 'quote' ? 'prompt' : block.type === 'bullet' ? 'bullet' : 'comment',
    );
  });
}
