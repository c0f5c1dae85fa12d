import { dirname, join } from 'node:path';
import { type Agent, SUITE } from '../workspace/agent.ts';
import type { Check } from './checks.ts';
import BUILT_IN_DIMENSIONS from './dimensions.json';
import { readDocument } from './document.ts';
import { findFalseStarts } from './false-starts.ts';
import { type FieldStyles, findStyleKey } from './field-style.ts';
import { error, type FileFinding, type Loaded, type Place, warning } from './finding.ts';
import { parseFrontMatter } from './front-matter.ts';
import { type Block, parseBlocks } from './markdown.ts';
import { type Mocks, readMocks } from './mocks.ts';
import { attachSchemas } from './reply-schemas.ts';
import { checkSchema } from './schema.ts';
import schema from './schemas/suite.json';
import { findStrayLines } from './stray-lines.ts';
import {
  type Dimension,
  type Gate,
  readBaseline,
  readCase,
  readDimension,
  readGate,
  readTriggers,
  type Section,
  type SuiteCase,
  type Trigger,
} from './suite-sections.ts';
import { findUnusedSettings } from './unused-settings.ts';

export type { Dimension, Gate, SuiteCase, Trigger };

export const MAX_CASES = 1000;
const HEADINGS = '`## Case <id>`, `## Gate <id>`, `## Dimension <id>`, `## Triggers`, `## Examples` or `## Baseline`';
const WITH_ID = ['case', 'gate', 'dimension'];
const ONLY_ONCE = ['examples', 'baseline'];

/** A command that installs what a trial's files need. */
export interface Setup {
  command: string;
  /** The hosts that it alone may reach, sorted. */
  network: string[];
}

export interface Suite {
  file: string;
  trials?: number;
  /** Whether dimensions are scored. */
  scores: boolean;
  fixture?: { path: string; place: Place };
  repo?: { path: string; place: Place };
  ref?: { name: string; place: Place };
  /** The hosts that sandboxed commands may reach, sorted. Absent when there are none. */
  network?: string[];
  setup?: Setup;
  /** In seconds, for the set-up and for each `run` check. */
  commandTimeout?: number;
  /** The baseline is the CLI as it comes. */
  hasPlainBaseline?: boolean;
  /** Columns that the agent may be given although they tell the label, sorted. Absent when there are none. */
  allowedColumns?: { names: string[]; place: Place };
  /** Absent when the front matter has neither `dates` nor `decimal`. */
  styles?: FieldStyles;
  /** The columns by which the rows' results are grouped. */
  by?: { names: string[]; place: Place };
  /** The files that the judge is shown, as they are written. Absent when there are none. */
  sources?: { path: string; place: Place }[];
  /** Absent when evals/mocks/ holds none. */
  mocks?: Mocks;
  gates: Gate[];
  /** Those that the suite adds or redefines. */
  dimensions: Dimension[];
  cases: SuiteCase[];
  triggers: Trigger[];
  /** The case that each row fills in. */
  examples?: SuiteCase;
  /** What the baseline is told in the exam. */
  baseline?: string;
}

export function allDimensions(suite: Suite): Dimension[] {
  if (!suite.scores) return [];
  return [...new Map([...BUILT_IN_DIMENSIONS, ...suite.dimensions].map((item) => [item.id, item])).values()];
}

export function allChecks(suite: Suite): Check[] {
  return [...suite.gates, ...suite.cases.flatMap((testCase) => testCase.turns)].flatMap((part) => part.checks);
}

/** Also those of `## Examples`. */
export function allWrittenChecks(suite: Suite): Check[] {
  return [...allChecks(suite), ...(suite.examples?.turns ?? []).flatMap((turn) => turn.checks)];
}

function findUnreadable(file: string, block: Block): FileFinding[] {
  const place = { file, line: block.line };
  if (block.type === 'opaque') {
    const message =
      'Markdown reads this as indented code or HTML, which hides its contents. Unindent it, or close the comment.';
    return [error(place, 'markdown', message)];
  }
  if (block.type === 'fence' && !block.closed) {
    return [error(place, 'markdown', 'This fenced block is never closed. Add its closing fence.')];
  }
  return block.type === 'empty-bullet'
    ? [warning(place, 'empty', 'This bullet is empty. Fill it in, or remove it.')]
    : [];
}

/** Drops comments, and reports whatever would otherwise be lost without a word. */
function dropComments(file: string, blocks: Block[], findings: FileFinding[]): Block[] {
  return blocks.filter((block, index) => {
    const isHeading = block.type === 'heading';
    if (isHeading && block.depth === 2) return true;
    if (isHeading && /^((case|gate|dimension):? \S+|triggers)$/i.test(block.text)) {
      findings.push(
        error({ file, line: block.line }, 'section', `A section starts with two hashes. Write \`## ${block.text}\`.`),
      );
      return true;
    }
    if (isHeading && block.depth === 1 && index === 0) return false;
    findings.push(...findUnreadable(file, block), ...findStrayLines(file, block));
    return block.type === 'quote' || block.type === 'bullet' || (block.type === 'fence' && block.closed);
  });
}

function splitSections(file: string, blocks: Block[], findings: FileFinding[]): (Section & { keyword: string })[] {
  const complain: Section['complain'] = (line, rule, message) => findings.push(error({ file, line }, rule, message));
  const sections: (Section & { keyword: string })[] = [];
  const seen = new Set<string>();
  for (const block of dropComments(file, blocks, findings)) {
    if (block.type !== 'heading') {
      const open = sections.at(-1);
      if (open) open.blocks.push(block);
      else complain(block.line, 'misplaced', `This comes before any section. Put it under ${HEADINGS}.`);
      continue;
    }
    const [, keyword = '', id = ''] = /^(\w+)[:\s]*(.*)$/s.exec(block.text.toLowerCase()) ?? [];
    const needsId = WITH_ID.includes(keyword);
    const isSingle = ONLY_ONCE.includes(keyword) && id === '';
    if (!needsId && !isSingle && keyword !== 'triggers') {
      complain(block.line, 'section', `"${block.text}" is not a section. Write ${HEADINGS}.`);
    } else if (needsId && !/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,79}$/u.test(id)) {
      complain(
        block.line,
        'section',
        `"${id}" is not an id. Write one word of letters, digits and hyphens after "${keyword}".`,
      );
    } else if (isSingle && seen.has(`${keyword} ${id}`)) {
      complain(block.line, 'duplicate-id', `There is already a \`## ${block.text}\` section. Merge the two.`);
    } else if (needsId && seen.has(`${keyword} ${id}`)) {
      complain(block.line, 'duplicate-id', `There is already a ${keyword} "${id}". Rename one.`);
    }
    seen.add(`${keyword} ${id}`);
    sections.push({
      keyword,
      id: isSingle ? keyword : id,
      line: block.line,
      blocks: [],
      isTemplate: keyword === 'examples',
      complain,
    });
  }
  return sections;
}

function listHosts(value: unknown): string[] {
  return Array.isArray(value) ? [...new Set(value.map((host) => String(host).toLowerCase()))].sort() : [];
}

export function parseSuite(file: string, text: string): Loaded<Suite> {
  const { value: matter, findings } = parseFrontMatter(file, text, { ours: true });
  if (!matter) return { findings };
  const { data, findings: faults } = checkSchema(schema, matter);
  findings.push(...faults);
  if (faults.some(({ rule }) => rule === 'newer-format')) return { findings };

  const blocks = parseBlocks(matter.body, matter.bodyLine);
  const sections = splitSections(file, blocks, findings);
  const reported = new Set(findings.map(({ line }) => line));
  findings.push(...findFalseStarts(file, blocks).filter(({ line }) => !reported.has(line)));
  const named = (keyword: string): Section[] => sections.filter((section) => section.keyword === keyword);
  const excess = named('case')[MAX_CASES];
  if (excess) {
    return {
      findings: [
        error({ file, line: excess.line }, 'too-large', 'The suite is over the limit of 1,000 cases. Remove some.'),
      ],
    };
  }
  const hosts = listHosts(data.network);
  const columns = Array.isArray(data['allow-columns']) ? [...new Set(data['allow-columns'].map(String))].sort() : [];
  const sources = (Array.isArray(data.sources) ? data.sources : []).map((path, index) => ({
    path: String(path),
    place: matter.placeOf('sources', index),
  }));
  const value: Suite = {
    file,
    trials: data.trials as number | undefined,
    scores: data.scores !== false,
    fixture: typeof data.fixture === 'string' ? { path: data.fixture, place: matter.placeOf('fixture') } : undefined,
    repo: typeof data.repo === 'string' ? { path: data.repo, place: matter.placeOf('repo') } : undefined,
    ref: typeof data.ref === 'string' ? { name: data.ref, place: matter.placeOf('ref') } : undefined,
    network: hosts.length > 0 ? hosts : undefined,
    setup:
      typeof data.setup === 'string' ? { command: data.setup, network: listHosts(data['setup-network']) } : undefined,
    commandTimeout: data['command-timeout'] as number | undefined,
    hasPlainBaseline: data.baseline === 'plain' || undefined,
    allowedColumns: columns.length > 0 ? { names: columns, place: matter.placeOf('allow-columns') } : undefined,
    styles: data.dates || data.decimal ? ({ dates: data.dates, decimal: data.decimal } as FieldStyles) : undefined,
    by: Array.isArray(data.by) ? { names: data.by.map(String), place: matter.placeOf('by') } : undefined,
    sources: sources.length > 0 ? sources : undefined,
    gates: named('gate').map(readGate),
    dimensions: named('dimension').map(readDimension),
    cases: named('case').map(readCase),
    triggers: named('triggers').flatMap(readTriggers),
    examples: named('examples').map(readCase)[0],
    baseline: named('baseline').map(readBaseline)[0],
  };
  for (const check of allWrittenChecks(value)) {
    const key = findStyleKey(check.kind);
    if (key && value.styles?.[key]) check.style = value.styles[key];
  }
  findings.push(...findUnusedSettings(value, matter));
  if (!value.scores) {
    const expectations = allChecks(value).filter(({ kind }) => kind === 'expect');
    const message = 'This guides scores, and the suite has `scores: false`. Remove one of the two.';
    findings.push(
      ...[...named('dimension'), ...expectations].map(({ line }) => error({ file, line }, 'scores', message)),
    );
  }
  return { value, findings };
}

export function readSuite(agent: Agent): Loaded<Suite> {
  const file = join(agent.dir, SUITE);
  const { value: text, findings } = readDocument(file, `Run \`agentspawn new ${agent.name}\` to scaffold it.`);
  if (text === undefined) return { findings };
  const suite = parseSuite(file, text);
  const mocks = readMocks(agent);
  if (suite.value && Object.keys(mocks.value).length > 0) suite.value.mocks = mocks.value;
  const ofSchemas = suite.value ? attachSchemas(allWrittenChecks(suite.value), dirname(file)) : [];
  return { value: suite.value, findings: [...suite.findings, ...mocks.findings, ...ofSchemas] };
}
