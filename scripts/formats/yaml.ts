import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { errorMessage } from '../workspace/failure.ts';
import { clip } from '../workspace/text.ts';
import { error, type FileFinding, type Loaded, type Place, warning } from './finding.ts';

type KeyPath = (string | number)[];

export interface Keys {
  data: Record<string, unknown>;
  /** Where a key stands, or else its nearest parent. */
  placeOf(...path: KeyPath): Place;
}

const ENTRY = /^([a-z_-]+):\s+(\S.*)$/i;

/** Claude Code reads the block header `> -` as `>-`. */
const SPACED_HEADER = /^([\w-]+: +[|>]) +([-+]) *$/gm;

function findOffset(node: unknown, [step, ...rest]: KeyPath): number | undefined {
  if (step === undefined) return undefined;
  if (isSeq(node)) {
    const item = node.items[Number(step)];
    return findOffset(item, rest) ?? (isNode(item) ? item.range?.[0] : undefined);
  }
  if (!isMap(node)) return undefined;
  const pair = node.items.find(({ key }) => String(key).toLowerCase() === String(step).toLowerCase());
  return findOffset(pair?.value, rest) ?? (isNode(pair?.key) ? pair.key.range?.[0] : undefined);
}

function syntaxErrors(file: string, yaml: string, document: Document, lines: LineCounter): FileFinding[] {
  const rows = yaml.split('\n');
  const stray = rows.findIndex((row) => /^[^\s#\]}-]/.test(row) && !/^[^:]+:(\s|$)/.test(row));
  if (stray >= 0) {
    const key = rows.slice(0, stray).findLast((row) => /^[\w-]+:/.test(row));
    const fix = key
      ? `Indent it, and what continues it, under \`${key.split(':')[0]}: |\`.`
      : 'Write it as `key: value`.';
    return [
      error(
        { file, line: stray + 1 },
        'yaml',
        `This line belongs to no key, so the front matter cannot be read. ${fix}`,
      ),
    ];
  }
  const byLine = new Map(document.errors.toReversed().map((fault) => [lines.linePos(fault.pos[0]).line, fault]));
  return [...byLine].map(([line, { message }]) =>
    error({ file, line }, 'yaml', `Invalid YAML: ${message}. Check this line's indentation, quotes and brackets.`),
  );
}

function cutComments(file: string, document: Document, lines: LineCounter): FileFinding[] {
  const pairs = isMap(document.contents) ? document.contents.items : [];
  return pairs.flatMap(({ key, value }) => {
    const isProse = isScalar(key) && (key.value === 'description' || key.value === 'summary');
    if (!isProse || !isScalar(value) || value.type !== 'PLAIN' || !value.comment || !value.range) return [];
    const whole = JSON.stringify(`${value.value} #${value.comment}`);
    const place = { file, line: lines.linePos(value.range[1]).line };
    return [warning(place, 'cut-at-hash', `The ${key.value} ends at "#", which opens a comment. Quote it: ${whole}`)];
  });
}

const MOST_KEPT = 32;
const MOST_KEPT_LENGTH = 20_000;

/** An agent's delivered copy and its rendered forms repeat its front matter. Each caller still gets values of its own. */
const recent = new Map<string, { document: Document; lines: LineCounter }>();

function parseOnce(yaml: string, uniqueKeys: boolean): { document: Document; lines: LineCounter } {
  const key = `${uniqueKeys} ${yaml}`;
  const known = recent.get(key);
  if (known) return known;
  const lines = new LineCounter();
  const document = parseDocument(yaml, { lineCounter: lines, prettyErrors: false, logLevel: 'error', uniqueKeys });
  if (recent.size >= MOST_KEPT) recent.clear();
  if (yaml.length <= MOST_KEPT_LENGTH) recent.set(key, { document, lines });
  return { document, lines };
}

function parseStrictly(file: string, yaml: string, uniqueKeys = false): Loaded<Keys> {
  const { document, lines } = parseOnce(yaml, uniqueKeys);
  const refuse = (message: string): Loaded<Keys> => ({ findings: [error({ file, line: 1 }, 'front-matter', message)] });
  if (document.errors.length > 0) return { findings: syntaxErrors(file, yaml, document, lines) };
  if (document.contents && !isMap(document.contents))
    return refuse('The front matter is not a set of keys. Write `key: value` lines.');
  try {
    const value: Keys = {
      data: document.toJS() ?? {},
      placeOf: (...path) => ({ file, line: lines.linePos(findOffset(document.contents, path) ?? 0).line }),
    };
    return { value, findings: cutComments(file, document, lines) };
  } catch (cause) {
    return refuse(`Invalid YAML: ${errorMessage(cause)}. Quote values that start with * or &.`);
  }
}

const isValid = (row: string): boolean => parseStrictly('', row).value !== undefined;

/** Quotes the one-line values that `isLoose` picks, and indents with spaces. */
function repair(yaml: string, isLoose: (row: string, value: string) => boolean): string[] {
  return yaml.split('\n').map((row) => {
    const [, key, value] = ENTRY.exec(row) ?? [];
    if (!value) return row.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length));
    return !/^(".*"|'.*')\s*$/.test(value) && isLoose(row, value) ? `${key}: ${JSON.stringify(value.trim())}` : row;
  });
}

/** Claude Code's second try quotes each value with a special character, even the `|` that opens a valid block. */
const looksLoose = (row: string, value: string): boolean =>
  /[{}[\]*&#!|>%@`]|: /.test(value) && !(/^\[.*\]\s*$/.test(value) && isValid(row));

/** In our own formats, a bracket or quote that is left open is more likely a slip than prose. */
const isProse = (row: string, value: string): boolean => !/^["'[|>]/.test(value) && !isValid(row);

/** Forgives what Claude Code forgives, with a warning. `ours` is for the brief and the suite. */
export function parseYaml(file: string, yaml: string, ours: boolean): Loaded<Keys> {
  const strict = parseStrictly(file, yaml.replace(SPACED_HEADER, '$1$2'), ours);
  if (strict.value) return strict;

  const rows = yaml.split('\n');
  const fixed = repair(yaml, ours ? isProse : (row) => !isValid(row) && !/: *[[{]$/.test(row));
  const fixes = (report: typeof error): FileFinding[] =>
    fixed.flatMap((row, index) =>
      row === rows[index]
        ? []
        : report({ file, line: index + 1 }, 'loose-yaml', `This is not strict YAML. Write it as: ${clip(row, 2000)}`),
    );
  const least = parseStrictly(file, fixed.join('\n'), ours);
  const forgiven = ours ? least : parseStrictly(file, repair(yaml, looksLoose).join('\n'));
  if (forgiven.value) return { value: forgiven.value, findings: [...fixes(warning), ...forgiven.findings] };
  return { findings: least.value ? fixes(error) : least.findings };
}
