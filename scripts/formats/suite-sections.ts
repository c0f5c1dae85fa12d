import { oneLine } from '../workspace/text.ts';
import { addSetting, type CaseSettings, isSetting } from './case-settings.ts';
import { type Bullet, type Check, cleanPath, isNegative, leavesFolder, parseCheck } from './checks.ts';
import BUILT_IN_DIMENSIONS from './dimensions.json';
import type { Block } from './markdown.ts';
import { isServerName, type Mocks, parseMock } from './mocks.ts';
import { blankPlaceholders } from './placeholder-syntax.ts';
import { isAboutUser, readSimulatedUser, type SimulatedUser } from './simulated-user.ts';

export const CASE_KINDS = ['representative', 'edge', 'adversarial', 'regression'] as const;

const KIND = /^kind\s*:/i;
const MOCK = /(?:^|\s)mock="?([^\s"]*)/i;
/** A word after a fence, with the spaces that are in its quotes. */
const FENCE_WORD = /(?:"[^"]*"|\S)+/g;

type Fence = Extract<Block, { type: 'fence' }>;

export interface Gate {
  id: string;
  checks: Check[];
}

export interface Dimension {
  id: string;
  anchors: Record<string, string>;
  /** The lowest score that is good enough, where the suite sets one. */
  pass?: number;
  /** The suite names it only to set its bar. */
  hasBuiltInAnchors?: true;
}

export interface CaseTurn {
  prompt: string;
  checks: Check[];
}

export interface SuiteCase extends CaseSettings {
  id: string;
  kind: (typeof CASE_KINDS)[number];
  /** Content by path, laid over the fixture. */
  files: Record<string, string>;
  /** Replies that come before those of the suite's mocks. */
  mocks?: Mocks;
  turns: CaseTurn[];
  /** It carries on after the last of the `turns`, whose checks then wait for the end. */
  user?: SimulatedUser;
  line: number;
}

export interface Trigger {
  prompt: string;
  should: boolean;
}

export interface Section {
  id: string;
  line: number;
  blocks: Block[];
  /** Whether `{{column}}` is a placeholder here. */
  isTemplate: boolean;
  complain(line: number, rule: string, message: string): void;
}

function takeBullets({ blocks, complain }: Section): Bullet[] {
  return blocks.flatMap((block) => {
    if (block.type === 'bullet') return [block];
    complain(block.line, 'misplaced', 'Only bullets belong in this section. Move this under a `## Case <id>` heading.');
    return [];
  });
}

function readCheck(section: Section, bullet: Bullet): Check[] {
  const parsed = parseCheck(bullet, section.isTemplate ? blankPlaceholders : undefined);
  if ('check' in parsed) return [parsed.check];
  section.complain(bullet.line, 'check', parsed.fault);
  return [];
}

export function readGate(section: Section): Gate {
  const bullets = takeBullets(section);
  if (bullets.length === 0) section.complain(section.line, 'empty', `Gate ${section.id} checks nothing. Add a bullet.`);
  return { id: section.id, checks: bullets.flatMap((bullet) => readCheck(section, bullet)) };
}

function readPass(section: Section, [first, second]: Bullet[]): number | undefined {
  if (second)
    section.complain(second.line, 'dimension', `Dimension ${section.id} already has a \`pass:\`. Remove one.`);
  if (!first) return undefined;
  const [, score] = /^pass\s*:\s*`?([345])`?$/i.exec(oneLine(first.raw)) ?? [];
  if (score) return Number(score);
  section.complain(first.line, 'dimension', '`pass:` is the lowest score that is good enough. Write 3, 4 or 5.');
  return undefined;
}

/** A built-in dimension that only gets another bar keeps its anchors. */
export function readDimension(section: Section): Dimension {
  const bullets = takeBullets(section);
  const bars = bullets.filter(({ raw }) => /^pass\s*:/i.test(raw));
  const pass = readPass(section, bars);
  const builtIn = BUILT_IN_DIMENSIONS.find(({ id }) => id === section.id);
  if (builtIn && bars.length > 0 && bars.length === bullets.length)
    return { ...builtIn, pass, hasBuiltInAnchors: true };
  const anchors: Record<string, string> = {};
  for (const { raw, line } of bullets.filter((bullet) => !bars.includes(bullet))) {
    const [, score, text] = /^([135])\s*:\s*(.+)$/.exec(oneLine(raw)) ?? [];
    if (score && text && !anchors[score]) anchors[score] = text;
    else
      section.complain(
        line,
        'dimension',
        'A dimension takes one bullet each of `1: …`, `3: …` and `5: …`. Rewrite or remove this one.',
      );
  }
  const missing = ['1', '3', '5'].filter((score) => !anchors[score]);
  if (missing.length > 0) {
    section.complain(
      section.line,
      'dimension',
      `Dimension ${section.id} does not describe ${missing.join(' or ')}. Add \`- ${missing[0]}: …\`.`,
    );
  }
  return { id: section.id, anchors, ...(pass && { pass }) };
}

export function readTriggers(section: Section): Trigger[] {
  return takeBullets(section).flatMap(({ raw, line }) => {
    const [, not, prompt] = /^should( not)?\s*:\s*(.+)$/i.exec(oneLine(raw)) ?? [];
    if (prompt) return [{ prompt, should: !not }];
    section.complain(line, 'trigger', 'This is not a trigger. Write `should: <prompt>` or `should not: <prompt>`.');
    return [];
  });
}

export function readBaseline({ blocks, line, complain }: Section): string {
  for (const block of blocks.filter(({ type }) => type !== 'quote')) {
    complain(block.line, 'misplaced', 'Only a quote belongs under `## Baseline`. Start each line with `>`.');
  }
  const text = blocks.flatMap((block) => (block.type === 'quote' && block.text ? [block.text] : [])).join('\n\n');
  if (!text) complain(line, 'empty', '`## Baseline` is empty. Write a short prompt for the job as `> …`.');
  return text;
}

/** What follows a fence, apart from its language and its one `file=` or `mock=`. */
function listFenceOptions({ info }: Fence, key: 'file' | 'mock'): string[] {
  const words: string[] = info.match(FENCE_WORD) ?? [];
  const named = words.findIndex((word) => word.toLowerCase().startsWith(`${key}=`));
  return words.filter((word, at) => at !== named && (at > 0 || /^hidden$|=/i.test(word)));
}

function addFile(section: Section, testCase: SuiteCase, fence: Fence): void {
  const options = listFenceOptions(fence, 'file');
  const unknown = options.find((word) => word.toLowerCase() !== 'hidden');
  const isHidden = options.some((word) => word.toLowerCase() === 'hidden');
  const files = isHidden ? (testCase.hiddenFiles ?? {}) : testCase.files;
  const [, quoted, bare] = /(?:^|\s)file=(?:"([^"]+)"|(\S+))/i.exec(fence.info) ?? [];
  const path = quoted ?? bare;
  const complain = (message: string): void => section.complain(fence.line, 'case-file', message);
  if (!path)
    complain(
      'This block names no file. Add `file=<path>` after the fence, or start its lines with `>` to make it part of a turn.',
    );
  else if (leavesFolder(path) || cleanPath(path) === '.')
    complain(`\`${path}\` is not a file in the trial's folder. Use a relative path without "..".`);
  else if (fence.content.split('\n').some((row) => row.startsWith(fence.markup) && /\bfile=/.test(row)))
    complain('This block runs on into the next `file=` block. Add its closing fence.');
  else if (testCase.turns.length > 0 && !isHidden)
    complain('Files are laid out before the first turn. Move this block above it.');
  else if (Object.hasOwn(files, cleanPath(path))) complain(`This case already has a file \`${path}\`. Remove one.`);
  else if (isHidden) testCase.hiddenFiles = { ...files, [cleanPath(path)]: fence.content };
  else files[cleanPath(path)] = fence.content;
  if (path && unknown) {
    const message = `"${unknown}" means nothing here. Only \`hidden\` may follow the path. Put a path with spaces in double quotes.`;
    section.complain(fence.line, 'fence-option', message);
  }
}

function addMock({ complain }: Section, testCase: SuiteCase, fence: Fence): void {
  const { info, line, content } = fence;
  const [unknown] = listFenceOptions(fence, 'mock');
  if (unknown) complain(line, 'fence-option', `"${unknown}" means nothing beside \`mock=\`. Remove it.`);
  const [, server = ''] = MOCK.exec(info) ?? [];
  const { value, findings } = parseMock('', content, line);
  for (const finding of findings) complain(finding.line, finding.rule, finding.message);
  if (!isServerName(server)) complain(line, 'mock', 'This block names no server. Write `mock=<server>`.');
  else if (testCase.turns.length > 0)
    complain(line, 'mock', 'Replies apply to the whole case. Move this block above the first turn.');
  else if (Object.hasOwn(testCase.mocks ?? {}, server))
    complain(line, 'mock', `This case already has replies for ${server}. Merge the two blocks.`);
  else if (value) testCase.mocks = { ...testCase.mocks, [server]: value };
}

function setKind(section: Section, testCase: SuiteCase, { raw, line }: Bullet): void {
  const [, word] = /^kind\s*:\s*`?(.*?)`?$/i.exec(oneLine(raw)) ?? [];
  const kind = CASE_KINDS.find((candidate) => candidate === word?.toLowerCase());
  if (kind) testCase.kind = kind;
  else if (word === undefined)
    section.complain(line, 'check', "This bullet has no turn to check. Put the user's message above it, as `> …`.");
  else section.complain(line, 'kind', `"${word}" is not a kind. Choose ${CASE_KINDS.join(', ')}.`);
}

/** Only a representative case's scores count towards the verdict, so only there can `expect:` stand alone. */
export function passesOnSilence({ kind, turns }: SuiteCase): boolean {
  const checks = turns.flatMap((turn) => turn.checks);
  const hard = checks.filter((check) => check.kind !== 'expect');
  const isScoredOnly = kind === 'representative' && hard.length === 0 && checks.length > 0;
  return !isScoredOnly && hard.every(isNegative);
}

export function describeIdlePass(name: string): string {
  return `${name} would pass even if the agent said and did nothing. Add a check such as \`reply contains\` or \`judge:\`.`;
}

export function readCase(section: Section): SuiteCase {
  const { id, line, complain } = section;
  const name = section.isTemplate ? '`## Examples`' : `Case ${id}`;
  const testCase: SuiteCase = { id, kind: 'representative', files: {}, turns: [], line };
  let hasBadCheck = false;
  for (const block of section.blocks) {
    const turn = testCase.turns.at(-1);
    if (block.type === 'fence') (MOCK.test(block.info) ? addMock : addFile)(section, testCase, block);
    else if (block.type === 'quote') {
      if (!block.text) complain(block.line, 'empty', "This turn is empty. Write the user's message after `>`.");
      testCase.turns.push({ prompt: block.text, checks: [] });
    } else if (block.type === 'bullet' && isSetting(block)) {
      const fault = addSetting(testCase, block, turn !== undefined);
      if (fault) complain(block.line, 'setting', fault);
    } else if (block.type === 'bullet' && !isAboutUser(block)) {
      if (!turn || KIND.test(block.raw)) setKind(section, testCase, block);
      else {
        const checks = readCheck(section, block);
        hasBadCheck ||= checks.length === 0;
        turn.checks.push(...checks);
      }
    }
  }
  const user = readSimulatedUser(section.blocks, complain);
  if (user) testCase.user = user;
  const [, secondKind] = section.blocks.filter((block) => block.type === 'bullet' && KIND.test(block.raw));
  if (secondKind)
    complain(secondKind.line, 'kind', `${name} already has a kind. Remove one, or add a \`## Case <id>\` heading.`);
  if (testCase.turns.length === 0) complain(line, 'empty', `${name} has no turn. Add the user's message as \`> …\`.`);
  else if (!hasBadCheck && passesOnSilence(testCase)) {
    complain(line, 'only-negative', describeIdlePass(name));
  }
  return testCase;
}
