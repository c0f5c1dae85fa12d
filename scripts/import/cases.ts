import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { readFixture } from '../agent/fixture.ts';
import { readBrief } from '../formats/brief.ts';
import { MAX_FILE_BYTES } from '../formats/document.ts';
import { requireValid } from '../formats/finding.ts';
import { mapReplies } from '../formats/mocks.ts';
import { MAX_CASES, parseSuite, readSuite, type SuiteCase, type Trigger } from '../formats/suite.ts';
import { type Agent, BRIEF } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { readText, toText, writeAtomic } from '../workspace/files.ts';
import { scanForm } from '../workspace/forms.ts';
import { hash, hashValue } from '../workspace/hash.ts';
import { shortPath } from '../workspace/paths.ts';
import { scanUses } from '../workspace/uses.ts';
import { formatTriggers } from './case-text.ts';
import { fitChoices } from './choices.ts';
import { draftCase, draftTrigger, type ImportedCase, lintAssertions, type TargetSuite } from './draft.ts';
import { toName } from './name.ts';
import { listServersIn, renameServers } from './servers.ts';
import { writeMocks, writeSchemas } from './side-files.ts';
import { type ForeignSuite, type ForeignTest, type Format, isSkipped, orSkipped, type Skipped, skip } from './types.ts';

export interface ImportedCases {
  format: Format;
  /** The ids of the new cases. */
  added: string[];
  triggers: Trigger[];
  /** How many tests the suite had already. They are among the skipped. */
  present: number;
  skipped: Skipped[];
  warnings: string[];
}

const ADVICE = {
  expect:
    'Prose assertions became `expect:` lines, which are scored and fail nothing. Write `judge:` where one must pass.',
  run: 'Some assertions became `run` checks. Read their code: it runs only after /build, or with --allow-run.',
};

const PRESENT = 'The suite already has it';

const hashInput = ({ turns, files, mocks = {} }: SuiteCase): string =>
  hashValue([turns.map(({ prompt }) => prompt), files, mapReplies(mocks, (reply) => reply)]);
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
      if (twin) skip(`${PRESENT}, as case ${twin.id}.`);
      const namesake = this.byId.get(candidate);
      if (!namesake) return draft;
      if (hashInput(namesake) === hashInput(draft.testCase))
        skip(`${PRESENT}, as case ${candidate}, with other checks. Rename that case to import this one.`);
    }
    return skip(`The suite already has another case ${id}. Rename one.`);
  }
}

/** The suite may have errors of its own, as a scaffold does. */
function readTarget(agent: Agent, briefText: string): TargetSuite {
  const loaded = readSuite(agent);
  const suite = loaded.value ?? requireValid(loaded);
  const brief = readBrief(agent).value;
  const fixture = readFixture(agent, suite).value;
  return { name: agent.name, form: scanForm(briefText), uses: scanUses(briefText), suite, fixture, brief };
}

function writeSuite(file: string, text: string, added: string[], triggers: Trigger[]): void {
  const suite = parseSuite(file, toText(Buffer.from(text))).value;
  const ids = new Set(suite?.cases.map(({ id }) => id));
  const prompts = new Set(suite?.triggers.map(({ prompt }) => prompt));
  if (added.every((id) => ids.has(id)) && triggers.every(({ prompt }) => prompts.has(prompt)))
    writeAtomic(realpathSync(file), text);
  else throw new Failure('usage', `Nothing was added: ${shortPath(file)} ends in an open fence or comment. Close it.`);
}

/** Adds to the end of the suite, in its own line ends. */
export function addCases(agent: Agent, foreign: ForeignSuite): ImportedCases {
  const briefText = readText(join(agent.dir, BRIEF)) ?? '';
  const target = readTarget(agent, briefText);
  const { mocks: present = {} } = target.suite;
  const { format, tests, mocks = {} } = renameServers(foreign, [...listServersIn(briefText), ...Object.keys(present)]);
  const index = new CaseIndex();
  for (const testCase of target.suite.cases) index.add(testCase);
  const before = readFileSync(target.suite.file, 'utf8');
  const withLineEnds = (text: string): string => (before.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
  const parts = [before, before.endsWith('\n') ? '' : withLineEnds('\n')];
  let bytes = Buffer.byteLength(parts.join(''));
  const drafts: ImportedCase[] = [];

  const kept: ForeignTest[] = [];
  const triggers: Trigger[] = [];

  const reserve = (text: string): string => {
    const addition = withLineEnds(`\n${text}`);
    if (bytes + Buffer.byteLength(addition) > MAX_FILE_BYTES) skip('The suite would be over its limit of 1 MB.');
    bytes += Buffer.byteLength(addition);
    return addition;
  };
  const addCase = (test: ForeignTest): undefined => {
    if (index.size >= MAX_CASES) skip('The suite is at its limit of 1,000 cases.');
    const draft = index.draft(target, test);
    parts.push(reserve(draft.text));
    drafts.push(draft);
    kept.push(test);
    index.add(draft.testCase);
  };
  const addTrigger = (written: Trigger): undefined => {
    const trigger = draftTrigger(target, written);
    const twin = [...target.suite.triggers, ...triggers].find(({ prompt }) => prompt === trigger.prompt);
    if (twin) skip(twin.should === trigger.should ? `${PRESENT}, as a trigger.` : 'A trigger says the opposite of it.');
    reserve(formatTriggers([trigger]));
    triggers.push(trigger);
  };
  const add = (item: ForeignTest): Skipped[] => {
    const { test, trigger, skipped } = fitChoices(target, item);
    const linted = test && lintAssertions(target, test);
    return [
      (linted && orSkipped(item.where, () => addCase(linted))) ?? [],
      (trigger && orSkipped(item.where, () => addTrigger(trigger))) ?? [],
      linted?.assertions.filter(isSkipped) ?? [],
      skipped,
    ].flat();
  };
  const lost = tests.flatMap((item) => (isSkipped(item) ? item : orSkipped(item.where, () => add(item))));

  const added = drafts.map(({ testCase }) => testCase.id);
  if (triggers.length > 0) parts.push(withLineEnds(`\n${formatTriggers(triggers)}`));
  if (added.length + triggers.length > 0) writeSuite(target.suite.file, parts.join(''), added, triggers);
  writeSchemas(agent, kept);
  lost.push(...writeMocks(agent, present, mocks, kept));
  const skipped = [...new Map(lost.map((item) => [`${item.where} ${item.why}`, item])).values()];
  const checks = drafts.flatMap(({ testCase }) => testCase.turns).flatMap((turn) => turn.checks);
  const advice = Object.entries(ADVICE).filter(([kind]) => checks.some((check) => check.kind === kind));
  return {
    format,
    added,
    triggers,
    present: skipped.filter(({ why }) => why.startsWith(PRESENT)).length,
    skipped,
    warnings: [...drafts.flatMap(({ warnings }) => warnings), ...advice.map(([, text]) => text)],
  };
}
