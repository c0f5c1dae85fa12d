import matter from 'gray-matter';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, stringify } from 'yaml';
import { messageOf } from '../workspace/failure.ts';
import { error, type Finding, type Loaded, type Place, warning } from './finding.ts';

export type KeyPath = (string | number)[];

export interface FrontMatter {
  file: string;
  data: Record<string, unknown>;
  body: string;
  /** The line on which the body starts. */
  bodyLine: number;
  /** Where a key stands, or else its nearest parent. */
  placeOf(...path: KeyPath): Place;
}

const OPENING = /^---[ \t]*\n/;
const PLAIN_ENTRY = /^([\w-]+):[ \t]+([^\s"'|>].*?)\s*$/;

export function hasFrontMatter(text: string): boolean {
  return OPENING.test(text.trimStart());
}

/** gray-matter would run a `---js` block, so it only ever gets a bare fence, and only splits. */
function split(text: string): { yaml: string; body: string } {
  const { matter: yaml, content } = matter(text.replace(OPENING, '---\n'), { engines: { yaml: () => ({}) } });
  return { yaml, body: content };
}

/** Claude Code forgives a one-line value that only lacks its quotes, so we read it the same way. */
function quoteLooseValues(file: string, yaml: string): { yaml: string; findings: Finding[] } {
  const findings: Finding[] = [];
  const lines = yaml.split('\n').map((line, index) => {
    const [, key, value] = PLAIN_ENTRY.exec(line) ?? [];
    if (!value || value.startsWith('[') || parseDocument(line).errors.length === 0) return line;
    const quoted = `${key}: ${JSON.stringify(value)}`;
    findings.push(warning({ file, line: index + 1 }, 'loose-yaml', `This is not strict YAML. Write it as: ${quoted}`));
    return quoted;
  });
  return { yaml: lines.join('\n'), findings };
}

function syntaxErrors(file: string, yaml: string, document: Document, lines: LineCounter): Finding[] {
  const rows = yaml.split('\n');
  const stray = rows.findIndex((row) => /^[^\s#\]}-]/.test(row) && !/^[^:]+:(\s|$)/.test(row));
  if (stray >= 0) {
    const key = rows.slice(0, stray).findLast((row) => /^[\w-]+:/.test(row));
    const mend = key
      ? `Indent it, and what continues it, under \`${key.split(':')[0]}: |\`.`
      : 'Write it as `key: value`.';
    return [
      error({ file, line: stray + 1 }, 'yaml', `This line belongs to no key, so the file does not load. ${mend}`),
    ];
  }
  const byLine = new Map(document.errors.toReversed().map((fault) => [lines.linePos(fault.pos[0]).line, fault]));
  return [...byLine].map(([line, { message }]) =>
    error({ file, line }, 'yaml', `Invalid YAML: ${message}. Check this line's indentation, quotes and brackets.`),
  );
}

function cutComments(file: string, document: Document, lines: LineCounter): Finding[] {
  const pairs = isMap(document.contents) ? document.contents.items : [];
  return pairs.flatMap(({ key, value }) => {
    const isProse = isScalar(key) && (key.value === 'description' || key.value === 'summary');
    if (!isProse || !isScalar(value) || value.type !== 'PLAIN' || !value.comment || !value.range) return [];
    const whole = JSON.stringify(`${value.value} #${value.comment}`);
    const place = { file, line: lines.linePos(value.range[1]).line };
    return [warning(place, 'cut-at-hash', `The ${key.value} ends at "#", which opens a comment. Quote it: ${whole}`)];
  });
}

function offsetOf(node: unknown, [step, ...rest]: KeyPath): number | undefined {
  if (step === undefined) return undefined;
  if (isSeq(node)) {
    const item = node.items[Number(step)];
    return offsetOf(item, rest) ?? (isNode(item) ? item.range?.[0] : undefined);
  }
  if (!isMap(node)) return undefined;
  const pair = node.items.find(({ key }) => String(key).toLowerCase() === String(step).toLowerCase());
  return offsetOf(pair?.value, rest) ?? (isNode(pair?.key) ? pair.key.range?.[0] : undefined);
}

function parseYaml(yaml: string, uniqueKeys: boolean): { document: Document; lines: LineCounter } {
  const lines = new LineCounter();
  const document = parseDocument(yaml, { lineCounter: lines, prettyErrors: false, logLevel: 'error', uniqueKeys });
  return { document, lines };
}

/** `ours` is for the brief and the suite, which may open with blank lines and may not repeat a key. */
export function parseFrontMatter(file: string, text: string, { ours = false } = {}): Loaded<FrontMatter> {
  const refuse = (message: string): Loaded<FrontMatter> => ({
    findings: [error({ file, line: 1 }, 'front-matter', message)],
  });
  const start = text.trimStart();
  if (!hasFrontMatter(text))
    return refuse('There is no front matter. Open the file with a bare `---` line, the keys, and `---`.');
  if (!ours && start !== text) return refuse('The front matter must open the file. Remove what stands before `---`.');
  if (!start.includes('\n---')) return refuse('The front matter is never closed. Add a `---` line after the last key.');

  const parts = split(start);
  const padding = text.slice(0, text.length - start.length).replace(/[^\n]/g, '');
  let source = { yaml: padding + parts.yaml, findings: [] as Finding[] };
  let { document, lines } = parseYaml(source.yaml, ours);
  if (document.errors.length > 0) {
    source = quoteLooseValues(file, source.yaml);
    ({ document, lines } = parseYaml(source.yaml, ours));
  }
  if (document.errors.length > 0) return { findings: syntaxErrors(file, source.yaml, document, lines) };
  if (document.contents && !isMap(document.contents))
    return refuse('The front matter is not a set of keys. Write `key: value` lines.');

  try {
    const value: FrontMatter = {
      file,
      data: document.toJS() ?? {},
      body: parts.body,
      bodyLine: text.slice(0, text.length - parts.body.length).split('\n').length,
      placeOf: (...path) => ({ file, line: lines.linePos(offsetOf(document.contents, path) ?? 0).line }),
    };
    return { value, findings: [...source.findings, ...cutComments(file, document, lines)] };
  } catch (cause) {
    return refuse(`Invalid YAML: ${messageOf(cause)}. Quote values that start with * or &.`);
  }
}

/** Text with line breaks is written as JSON, since a block scalar can lose its spaces. */
export function withFrontMatter(data: object, body: string): string {
  return `---\n${stringify(data, { lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true })}---\n${body}`;
}
