import { readFileSync, realpathSync } from 'node:fs';
import { readFixture } from '../agent/fixture.ts';
import { readBrief } from '../formats/brief.ts';
import { MAX_FILE_BYTES } from '../formats/document.ts';
import { requireValid } from '../formats/finding.ts';
import { MAX_CASES, parseSuite, readSuite, type SuiteCase } from '../formats/suite.ts';
import type { Agent } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { toText, writeAtomic } from '../workspace/files.ts';
import { hash, hashValue } from '../workspace/hash.ts';
import { shortPath } from '../workspace/paths.ts';
import { draftCase, type ImportedCase, lintAssertions, type TargetSuite } from './draft.ts';
import { toName } from './name.ts';
import { type ForeignSuite, type ForeignTest, type Format, isSkipped, orSkipped, type Skipped, skip } from './types.ts';

export interface ImportedCases {
  format: Format;
  /** The ids of the new cases. */
  added: string[];
  skipped: Skipped[];
  warnings: string[];
}

const ADVICE = {
  expect:
    'Prose assertions became `expect:` lines, which are scored and fail nothing. Write `judge:` where one must pass.',
  run: 'Some assertions became `run` checks. Read their code: it runs only after /build, or with --allow-run.',
};

const hashInput = ({ turns, files }: SuiteCase): string => hashValue([turns.map(({ prompt }) => prompt), files]);
const hashCase = (testCase: SuiteCase): string =>
  hashValue([hashInput(testCase), testCase.turns.map(({ checks }) => checks.map(({ text }) => text))]);

/** The cases that the suite has so far. */
class CaseIndex {
  private readonly byId = new Map<string, SuiteCase>();
  private readonly byContent = new Map<string, SuiteCase>();
  private readonly uses = new Map<string, number>();

  get size(): number {
    return this.byId.size;
  }

  add(testCase: SuiteCase): void {
    this.byId.set(testCase.id, testCase);
    this.byContent.set(hashCase(testCase), testCase);
  }

  /** A test gets the same id in every import, so that its case is known again after its checks were edited. */
  draft(target: TargetSuite, test: ForeignTest): ImportedCase {
    const name = toName(test.name) || 'test';
    const use = (this.uses.get(name) ?? 0) + 1;
    this.uses.set(name, use);
    const id = use > 1 ? `${name}-${use}` : name;
    for (const candidate of [id, `${id}-${hash(test.where + test.prompt).slice(0, 6)}`]) {
      const draft = draftCase(target, test, candidate);
      const twin = this.byContent.get(hashCase(draft.testCase));
      if (twin) skip(`The suite already has it, as case ${twin.id}.`);
      const namesake = this.byId.get(candidate);
      if (!namesake) return draft;
      if (hashInput(namesake) === hashInput(draft.testCase))
        skip(`The suite already has it, as case ${candidate}, with other checks. Rename that case to import this one.`);
    }
    return skip(`The suite already has another case ${id}. Rename one.`);
  }
}

/** The suite may have errors of its own, as a scaffold does. */
function readTarget(agent: Agent): TargetSuite {
  const loaded = readSuite(agent);
  const suite = loaded.value ?? requireValid(loaded);
  return { suite, fixture: readFixture(agent, suite).value, brief: readBrief(agent).value };
}

function writeSuite(file: string, text: string, added: string[]): void {
  const ids = new Set(parseSuite(file, toText(Buffer.from(text))).value?.cases.map(({ id }) => id));
  if (added.every((id) => ids.has(id))) writeAtomic(realpathSync(file), text);
  else throw new Failure('usage', `Nothing was added: ${shortPath(file)} ends in an open fence or comment. Close it.`);
}

/** Adds to the end of the suite, in its own line ends. */
export function addCases(agent: Agent, { format, tests }: ForeignSuite): ImportedCases {
  const target = readTarget(agent);
  const index = new CaseIndex();
  for (const testCase of target.suite.cases) index.add(testCase);
  const before = readFileSync(target.suite.file, 'utf8');
  const withLineEnds = (text: string): string => (before.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
  const parts = [before, before.endsWith('\n') ? '' : withLineEnds('\n')];
  let bytes = Buffer.byteLength(parts.join(''));
  const drafts: ImportedCase[] = [];

  const add = (test: ForeignTest): undefined => {
    if (index.size >= MAX_CASES) skip('The suite is at its limit of 1,000 cases.');
    const draft = index.draft(target, test);
    const addition = withLineEnds(`\n${draft.text}`);
    if (bytes + Buffer.byteLength(addition) > MAX_FILE_BYTES) skip('The suite would be over its limit of 1 MB.');
    bytes += Buffer.byteLength(addition);
    parts.push(addition);
    drafts.push(draft);
    index.add(draft.testCase);
  };
  const skipped = tests.flatMap((item) => {
    if (isSkipped(item)) return [item];
    const test = lintAssertions(target, item);
    return [orSkipped(test.where, () => add(test)) ?? [], test.assertions.filter(isSkipped)].flat();
  });

  const added = drafts.map(({ testCase }) => testCase.id);
  if (added.length > 0) writeSuite(target.suite.file, parts.join(''), added);
  const checks = drafts.flatMap(({ testCase }) => testCase.turns).flatMap((turn) => turn.checks);
  const advice = Object.entries(ADVICE).filter(([kind]) => checks.some((check) => check.kind === kind));
  return {
    format,
    added,
    skipped,
    warnings: [...drafts.flatMap(({ warnings }) => warnings), ...advice.map(([, text]) => text)],
  };
}
