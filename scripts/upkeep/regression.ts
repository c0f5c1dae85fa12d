import { readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readFixture } from '../agent/fixture.ts';
import { readBrief } from '../formats/brief.ts';
import { MAX_FILE_BYTES } from '../formats/document.ts';
import { type FileFinding, isError, type Loaded, requireValid } from '../formats/finding.ts';
import { parseSuite, readSuite, type Suite } from '../formats/suite.ts';
import { formatFile, formatQuote } from '../import/case-text.ts';
import { lintSuite } from '../lint/suite.ts';
import { type Agent, SUITE } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { toText, writeAtomic } from '../workspace/files.ts';
import { withLock } from '../workspace/lock.ts';
import { programPath } from '../workspace/records.ts';
import { literalRegex, oneLine } from '../workspace/text.ts';
import { type Mask, maskSecrets } from './secrets.ts';
import type { StartingPoint } from './starting-point.ts';

export interface RegressionCase {
  id: string;
  /** The section, as it stands in the suite. */
  text: string;
  masks: Mask[];
}

function freeId({ cases }: Suite): string {
  let number = 1;
  while (cases.some(({ id }) => id === `regression-${number}`)) number++;
  return `regression-${number}`;
}

/** An absolute path would lead a trial out of its own folder, to the user's real files. */
function makeRelative(text: string, root?: string): string {
  if (!root || root === '/') return text;
  const home = `${homedir()}/`;
  const names = [root, ...(root.startsWith(home) ? [`~/${root.slice(home.length)}`] : [])];
  // The whole name of the folder: not the end of a longer path, nor the start of `shop-old` or `shop.git`.
  const folder = `(?:file://|(?<![\\w./~-]))(?:${names.map(literalRegex).join('|')})`;
  return text
    .replace(new RegExp(`${folder}/(?=[^\\s'"\`)])`, 'g'), '')
    .replace(new RegExp(`${folder}(?![\\p{L}\\d_-]|\\.\\w)`, 'gu'), '.');
}

interface CaseParts {
  prompts: string[];
  checks: string[];
  start: StartingPoint;
}

/** The checks go under the last turn, where the mistake was made. */
export function draftCase(agent: Agent, { prompts, checks, start }: CaseParts, id?: string): RegressionCase {
  const suite = requireValid(readSuite(agent));
  const clean = (text: string): ReturnType<typeof maskSecrets> => maskSecrets(makeRelative(text, start.root));
  const turns = prompts.map(clean);
  const bullets = checks.map(clean);
  const files = Object.entries(start.files).map(([path, content]) => ({ path, ...maskSecrets(content) }));
  const name = oneLine(id?.toLowerCase() ?? freeId(suite));
  const parts = [
    `## Case ${name}`,
    `- kind: regression${start.ref ? `\n- ref: ${start.ref}` : ''}`,
    // A masked key that has no end takes the last line break with it.
    ...files.map(({ path, text }) => formatFile([path, text.replace(/(?<=[^\n])$/, '\n')])),
    ...turns.map(({ text }) => formatQuote(text)),
    bullets.map(({ text }) => `- ${oneLine(text)}`).join('\n'),
  ];
  return {
    id: name,
    text: `${parts.join('\n\n').trim()}\n`,
    masks: [...files, ...turns, ...bullets].flatMap(({ masks }) => masks),
  };
}

function findErrors(agent: Agent, { value: suite, findings }: Loaded<Suite>, id: string): FileFinding[] {
  if (!suite) return findings.filter(isError);
  const added = { ...suite, gates: [], cases: suite.cases.filter((testCase) => testCase.id === id) };
  return [...findings, ...lintSuite(added, readFixture(agent, suite).value, readBrief(agent).value)].filter(isError);
}

/** Adds to the end of the suite, in its own line ends, and only if the result is valid. */
function appendCase(agent: Agent, { id, text }: RegressionCase): void {
  const file = join(agent.dir, SUITE);
  const before = readFileSync(file, 'utf8');
  const addition = `${before.endsWith('\n') ? '' : '\n'}\n${text}`;
  const after = Buffer.from(before + (before.includes('\r\n') ? addition.replaceAll('\n', '\r\n') : addition));
  if (after.length > MAX_FILE_BYTES)
    throw new Failure('usage', 'With this case the suite would be over the limit of 1 MB. Shorten the prompt.');
  const errors = findErrors(agent, parseSuite(file, toText(after)), id);
  if (errors.length > 0)
    throw new Failure('usage', `The case was not added.\n${errors.map(({ message }) => message).join('\n')}`);
  writeAtomic(realpathSync(file), after);
}

/** Under a lock, so that cases which are added at the same moment are all kept. */
export function addCase(agent: Agent, parts: CaseParts, id?: string): Promise<RegressionCase> {
  return withLock(programPath(agent, 'suite.lock'), () => {
    const draft = draftCase(agent, parts, id);
    appendCase(agent, draft);
    return draft;
  });
}
