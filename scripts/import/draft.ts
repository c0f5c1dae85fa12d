import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Fixture } from '../agent/fixture.ts';
import type { Brief } from '../formats/brief.ts';
import { type Check, cleanPath, isNegative } from '../formats/checks.ts';
import { type FileFinding, isError } from '../formats/finding.ts';
import { parseSuite, type Suite, type SuiteCase, type Trigger } from '../formats/suite.ts';
import { describeIdlePass } from '../formats/suite-sections.ts';
import { lintSuite } from '../lint/suite.ts';
import { toText } from '../workspace/files.ts';
import type { Form } from '../workspace/forms.ts';
import { formatCase, formatTriggers } from './case-text.ts';
import { type Assertion, type ForeignTest, isSkipped, type NewCheck, type Skipped, skip } from './types.ts';

const MAX_INLINE_BYTES = 200 * 1024;
const SAYS_SOMETHING: NewCheck = { kind: 'reply-matches', args: ['\\S'] };

/** The suite that a case has to fit into. */
export interface TargetSuite {
  /** Of the agent or skill. */
  name: string;
  form: Form;
  /** The other agents and skills that its trials have. */
  uses: string[];
  suite: Suite;
  fixture?: Fixture;
  brief?: Brief;
}

export interface ImportedCase {
  text: string;
  testCase: SuiteCase;
  warnings: string[];
}

/** The files as `file=` blocks hold them, without those that the fixture has already. */
function inlineFiles({ files }: ForeignTest, fixture?: Fixture): Record<string, string> {
  const entries = Object.entries(files).flatMap(([written, content]) => {
    const path = cleanPath(written);
    if (fixture?.files.includes(path) && readFileSync(join(fixture.dir, path)).equals(content)) return [];
    if (!isUtf8(content) || content.includes(0) || content.length > MAX_INLINE_BYTES)
      skip(
        `${path} is binary or over 200 KB. Copy it to that path in the suite's \`fixture\` folder, and import again.`,
      );
    return [[path, toText(content).replace(/(?<=[^\n])$/, '\n')]];
  });
  return Object.fromEntries(entries);
}

function lintCase(
  { suite, fixture, brief }: TargetSuite,
  text: string,
): { testCase?: SuiteCase; trigger?: Trigger; findings: FileFinding[] } {
  const { value, findings } = parseSuite(suite.file, `---\nformat: 1\nscores: ${suite.scores}\n---\n${text}`);
  const linted = value ? lintSuite(value, fixture ?? { dir: '', files: [] }, brief) : [];
  return { testCase: value?.cases[0], trigger: value?.triggers[0], findings: [...findings, ...linted] };
}

/** An assertion that lint refuses is skipped alone, so that its test keeps the others. */
function lintAssertion(target: TargetSuite, assertion: Assertion | Skipped): Assertion | Skipped {
  if (isSkipped(assertion) || assertion.checks.length === 0) return assertion;
  const { findings } = lintCase(target, formatCase('alone', 'Hello.', {}, [SAYS_SOMETHING, ...assertion.checks]));
  const fault = findings.find(isError);
  return fault ? { where: assertion.where, why: fault.message } : assertion;
}

export function lintAssertions(target: TargetSuite, test: ForeignTest): ForeignTest {
  return { ...test, assertions: test.assertions.map((assertion) => lintAssertion(target, assertion)) };
}

/** Silence meets no prose assertion. As `expect:` fails nothing, a test that otherwise only forbids has to say so. */
function guardAgainstSilence(id: string, checks: NewCheck[], isChoice: boolean): NewCheck[] {
  const hard = checks.filter(({ kind }) => kind !== 'expect');
  if (
    (hard.length === 0 && checks.length > 0) ||
    !hard.every((check) => check.passesIdle || isNegative(check as Check))
  )
    return checks;
  return isChoice || hard.length < checks.length ? [...checks, SAYS_SOMETHING] : skip(describeIdlePass(`Case ${id}`));
}

export function draftTrigger(target: TargetSuite, { prompt, should }: Trigger): Trigger {
  const { trigger, findings } = lintCase(target, formatTriggers([{ prompt, should }]));
  const isSame = trigger?.prompt === prompt.trim() && !findings.some(isError);
  return trigger && isSame ? trigger : skip('Its prompt cannot be written word for word as a trigger, on one line.');
}

export function draftCase(target: TargetSuite, test: ForeignTest, id: string): ImportedCase {
  const checks = test.assertions.flatMap((assertion) => (isSkipped(assertion) ? [] : assertion.checks));
  if (test.prompt.trim() === '') skip('Its prompt is empty.');
  const isChoice = test.isLoaded !== undefined;
  if (checks.length === 0 && !isChoice) skip('It has no check that could be imported.');
  const text = formatCase(
    id,
    test.prompt,
    inlineFiles(test, target.fixture),
    guardAgainstSilence(id, checks, isChoice),
    {
      isEdge: test.isLoaded === false,
      mocks: test.mocks,
    },
  );
  const { testCase, findings } = lintCase(target, text);
  const errors = findings.filter(isError);
  if (!testCase || errors.length > 0) skip(errors.map(({ message }) => message).join(' '));
  if (testCase.turns[0]?.prompt !== test.prompt.replace(/\r\n?/g, '\n').trim())
    skip('Its prompt cannot be quoted word for word.');
  return { text, testCase, warnings: findings.map(({ message }) => `Case ${id}: ${message}`) };
}
