import matter from 'gray-matter';
import { stringify } from 'yaml';
import { error, type FileFinding, type Loaded, warning } from './finding.ts';
import { type Keys, parseYaml } from './yaml.ts';

export interface FrontMatter extends Keys {
  file: string;
  body: string;
  /** The line on which the body starts. */
  bodyLine: number;
}

const FENCE = '---';
const OPENING = /^---[ \t]*\n/;

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

export function hasFrontMatter(text: string): boolean {
  return OPENING.test(text.trimStart());
}

/** Whether only the user may start a skill. Claude Code reads the flag alike with and without quotes. */
export function isUserOnly({ data }: Keys): boolean {
  return /^(true|yes|on|1)$/i.test(String(data['disable-model-invocation']));
}

/** Claude Code ends the front matter at the first three dashes, wherever in a line they stand. */
function closeEarly(file: string, text: string): { text: string; findings: FileFinding[] } {
  const at = text.indexOf(FENCE, FENCE.length);
  if (at < 0 || text[at - 1] === '\n') return { text, findings: [] };
  const message =
    'The front matter ends at these three dashes, and what follows them is read as the prompt. Remove them, or give them a line of their own.';
  return {
    text: `${text.slice(0, at)}\n${text.slice(at)}`,
    findings: [warning({ file, line: lineAt(text, at) }, 'cut-at-dashes', message)],
  };
}

/** gray-matter would run a `---js` block, so it only ever gets a bare fence, and only splits. */
function split(text: string): { yaml: string; body: string } {
  const { matter: yaml, content } = matter(text.replace(OPENING, '---\n'), { engines: { yaml: () => ({}) } });
  return { yaml, body: content };
}

/** Reads as Claude Code does. `ours` is for the brief and the suite, which may open with blank lines. */
export function parseFrontMatter(file: string, text: string, { ours = false } = {}): Loaded<FrontMatter> {
  const refuse = (message: string): Loaded<FrontMatter> => ({
    findings: [error({ file, line: 1 }, 'front-matter', message)],
  });
  const start = text.trimStart();
  if (!hasFrontMatter(text))
    return refuse('There is no front matter. Open the file with a bare `---` line, the keys, and `---`.');
  if (!ours && start !== text) return refuse('The front matter must open the file. Remove what comes before `---`.');
  const closed = ours ? { text: start, findings: [] } : closeEarly(file, start);
  if (!closed.text.includes(`\n${FENCE}`))
    return refuse('The front matter is never closed. Add a `---` line after the last key.');

  const { yaml, body } = split(closed.text);
  const padding = text.slice(0, text.length - start.length).replace(/[^\n]/g, '');
  const { value: keys, findings } = parseYaml(file, padding + yaml, ours);
  return {
    value: keys && { ...keys, file, body, bodyLine: lineAt(text, text.length - body.length) },
    findings: [...closed.findings, ...findings],
  };
}

/** Text with line breaks is written as JSON, since a block scalar can lose its spaces. Three dashes are escaped. */
export function withFrontMatter(data: object, body: string): string {
  const defaultStringType = JSON.stringify(data).includes(FENCE) ? 'QUOTE_DOUBLE' : 'PLAIN';
  const yaml = stringify(data, { lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true, defaultStringType });
  return `---\n${yaml.replaceAll(FENCE, '--\\x2d')}---\n${body}`;
}
