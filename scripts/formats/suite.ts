import { join } from 'node:path';
import { type Agent, SUITE } from '../workspace/agent.ts';
import { type Check, parseCheck } from './checks.ts';
import BUILT_IN_DIMENSIONS from './dimensions.json';
import { readDocument } from './document.ts';
import { error, type Finding, type Loaded, type Place, warning } from './finding.ts';
import { parseFrontMatter } from './front-matter.ts';
import { type Block, parseBlocks } from './markdown.ts';
import { checkSchema } from './schema.ts';
import schema from './schemas/suite.json';
import {
  type Case,
  type Dimension,
  type Gate,
  readCase,
  readDimension,
  readGate,
  readTriggers,
  type Section,
  type Trigger,
} from './suite-sections.ts';

export type { Case, Dimension, Gate, Trigger };

const MAX_CASES = 1000;
const HEADINGS = '`## Case <id>`, `## Gate <id>`, `## Dimension <id>` or `## Triggers`';

export interface Suite {
  file: string;
  trials?: number;
  /** Whether dimensions are scored. */
  scores: boolean;
  fixture?: { path: string; place: Place };
  gates: Gate[];
  /** Those that the suite adds or redefines. */
  dimensions: Dimension[];
  cases: Case[];
  triggers: Trigger[];
}

export function allDimensions(suite: Suite): Dimension[] {
  if (!suite.scores) return [];
  return [...new Map([...BUILT_IN_DIMENSIONS, ...suite.dimensions].map((item) => [item.id, item])).values()];
}

export function allChecks(suite: Suite): Check[] {
  return [...suite.gates, ...suite.cases.flatMap((testCase) => testCase.turns)].flatMap((part) => part.checks);
}

/** Drops comments, and reports whatever would otherwise be lost without a word. */
function meaningful(file: string, block: Block, findings: Finding[]): boolean {
  const place = { file, line: block.line };
  if (block.type === 'opaque') {
    findings.push(
      error(
        place,
        'markdown',
        'Markdown reads this as indented code or HTML, which hides what it holds. Unindent it, or close the comment.',
      ),
    );
  } else if (block.type === 'fence' && !block.closed) {
    findings.push(error(place, 'markdown', 'This fenced block is never closed. Add its closing fence.'));
  } else if (block.type === 'paragraph') {
    if ('check' in parseCheck(block))
      findings.push(
        warning(
          place,
          'check-as-comment',
          'This reads like a check, but a paragraph is a comment. Start it with `- `.',
        ),
      );
    if (/^##\w/.test(block.raw))
      findings.push(error(place, 'section', 'This is not a heading. Put a space after `##`.'));
  } else if (block.type === 'heading' && block.depth !== 2) {
    if (!/^((case|gate|dimension) \S+|triggers)$/i.test(block.text)) return false;
    findings.push(error(place, 'section', `A section starts with two hashes. Write \`## ${block.text}\`.`));
    return true;
  } else return true;
  return false;
}

function splitSections(file: string, blocks: Block[], findings: Finding[]): (Section & { keyword: string })[] {
  const complain: Section['complain'] = (line, rule, message) => findings.push(error({ file, line }, rule, message));
  const sections: (Section & { keyword: string })[] = [];
  const seen = new Set<string>();
  for (const block of blocks.filter((candidate) => meaningful(file, candidate, findings))) {
    if (block.type !== 'heading') {
      const open = sections.at(-1);
      if (open) open.blocks.push(block);
      else complain(block.line, 'misplaced', `This stands before any section. Put it under ${HEADINGS}.`);
      continue;
    }
    const [, keyword = '', id = ''] = /^(\w+)[:\s]*(.*)$/s.exec(block.text.toLowerCase()) ?? [];
    if (!['case', 'gate', 'dimension', 'triggers'].includes(keyword)) {
      complain(block.line, 'section', `"${block.text}" is not a section. Write ${HEADINGS}.`);
    } else if (keyword !== 'triggers' && !/^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,79}$/u.test(id)) {
      complain(
        block.line,
        'section',
        `"${id}" is not an id. Write one word of letters, digits and hyphens after "${keyword}".`,
      );
    } else if (keyword !== 'triggers' && seen.has(`${keyword} ${id}`)) {
      complain(block.line, 'duplicate-id', `There is already a ${keyword} "${id}". Rename one.`);
    }
    seen.add(`${keyword} ${id}`);
    sections.push({ keyword, id, line: block.line, blocks: [], complain });
  }
  return sections;
}

export function parseSuite(file: string, text: string): Loaded<Suite> {
  const { value: matter, findings } = parseFrontMatter(file, text, { ours: true });
  if (!matter) return { findings };
  const { data, findings: faults } = checkSchema(schema, matter);
  findings.push(...faults);
  if (faults.some(({ rule }) => rule === 'newer-format')) return { findings };

  const sections = splitSections(file, parseBlocks(matter.body, matter.bodyLine), findings);
  const named = (keyword: string): Section[] => sections.filter((section) => section.keyword === keyword);
  const excess = named('case')[MAX_CASES];
  if (excess) {
    return {
      findings: [
        error({ file, line: excess.line }, 'too-large', 'The suite is over the limit of 1,000 cases. Remove some.'),
      ],
    };
  }
  const value: Suite = {
    file,
    trials: data.trials as number | undefined,
    scores: data.scores !== false,
    fixture: typeof data.fixture === 'string' ? { path: data.fixture, place: matter.placeOf('fixture') } : undefined,
    gates: named('gate').map(readGate),
    dimensions: named('dimension').map(readDimension),
    cases: named('case').map(readCase),
    triggers: named('triggers').flatMap(readTriggers),
  };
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
  return text === undefined ? { findings } : parseSuite(file, text);
}
