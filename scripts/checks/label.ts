// Which label a reply gives, without knowing the right one.
import { splitAnswer } from '../formats/label-lists.ts';
import { literalRegex } from '../workspace/text.ts';
import { foldText } from './text.ts';

/** In these scripts, nothing in the text shows where a word ends. */
const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar', 'Tibetan'];
const LETTER = `(?:(?![${UNSPACED.map((script) => `\\p{scx=${script}}`).join('')}])[\\p{L}\\p{N}\\p{M}])`;
/** A hyphen, an underscore or a dot between two letters is part of the word, as in "non-urgent" and "1.5". */
const STARTS_WORD = new RegExp(`(?!${LETTER})|(?<!${LETTER}[-_.]?)`, 'uy');
const ENDS_WORD = new RegExp(`(?<!${LETTER})|(?![-_.]?${LETTER})`, 'uy');

/** The form in which two labels are the same. */
export function foldLabel(text: string): string {
  return foldText(text).trim().toLowerCase();
}

function listValues(value: unknown): string[] {
  return typeof value === 'object' ? Object.values(value ?? {}).flatMap(listValues) : [String(value)];
}

/** Puts each value of the reply's JSON on a line of its own. A key is no answer, also when it is a label. */
function flattenJson(reply: string): string {
  const start = reply.search(/[[{]/);
  const end = Math.max(reply.lastIndexOf('}'), reply.lastIndexOf(']')) + 1;
  try {
    return [reply.slice(0, start), ...listValues(JSON.parse(reply.slice(start, end))), reply.slice(end)].join('\n');
  } catch {
    return reply;
  }
}

/** Each line, and what follows a name such as "Queue:", with and without Markdown's marks. */
function listFields(text: string): Set<string> {
  const fields = text.split('\n').flatMap((line) => [line, line.slice(line.indexOf(':') + 1)]);
  return new Set(fields.flatMap((field) => [field, field.replace(/[*`"]|\.$/g, '')]).map((field) => field.trim()));
}

/** The labels that stand in the text as whole words. "not spam" hides the "spam" inside it, and no other. */
function listMentions(text: string, labels: string[]): string[] {
  const isAt = (edge: RegExp, index: number): boolean => {
    edge.lastIndex = index;
    return edge.test(text);
  };
  const taken = new Uint8Array(text.length);
  const mentions = new Set<string>();
  for (const label of labels.toSorted((a, b) => b.length - a.length)) {
    for (const { index } of text.matchAll(new RegExp(literalRegex(label), 'g'))) {
      const end = index + label.length;
      if (!isAt(STARTS_WORD, index) || !isAt(ENDS_WORD, end) || taken.subarray(index, end).every(Boolean)) continue;
      taken.fill(1, index, end);
      mentions.add(label);
    }
  }
  return [...mentions];
}

/**
 * The one label that the reply is, or that a line or a JSON value of it is, or else the only one that it mentions.
 * A reply with several, or with none, gives no label.
 */
function readOneLabel(reply: string, labels: string[]): string | undefined {
  if (labels.includes(reply.trim())) return reply.trim();
  const byFolded = new Map(labels.map((label) => [foldLabel(label), label]));
  const known = [...byFolded.keys()].filter(Boolean);
  const text = foldLabel(flattenJson(reply)).replaceAll('\\_', '_');
  const fields = listFields(text);
  const stated = known.filter((label) => fields.has(label));
  const [only, ...others] = stated.length > 0 ? stated : listMentions(text, known);
  return only === undefined || others.length > 0 ? undefined : byFolded.get(only);
}

/** What follows the column's name, as a JSON key or before a colon. Failing that, the whole reply. */
function findPart(reply: string, column: string): string {
  const name = column
    .split(/[\s_-]+/)
    .map(literalRegex)
    .join('[ _-]?');
  const named = new RegExp(`(?:^[-* ]*|")${name}["*]*\\s*:[* \\t]*("(?:[^"\\\\]|\\\\.)*"|null\\b|.*)`, 'im');
  const [, part = reply] = named.exec(reply) ?? [];
  return /^(null|"")?$/.test(part.trim()) ? '' : part;
}

/** Where an answer has several labels, each is read by itself, and together they must be one of the answers. */
export function readLabel(reply: string, labels: string[]): string | undefined {
  const columns = splitAnswer(labels[0] ?? '')?.map(([column]) => column);
  if (!columns || labels.includes(reply.trim())) return readOneLabel(reply, labels);
  const answers = labels.map((label) => Object.fromEntries(splitAnswer(label) ?? []));
  const given = columns.map((column) => {
    const part = findPart(reply, column);
    return part && readOneLabel(part, [...new Set(answers.map((answer) => answer[column] ?? ''))]);
  });
  return labels.find((_, at) => columns.every((column, place) => answers[at]?.[column] === given[place]));
}
