import { join } from 'node:path';
import { type Design, loadDesign } from '../agent/load.ts';
import type { Reference } from '../formats/brief.ts';
import { readDocument } from '../formats/document.ts';
import { error, type FileFinding, isError, type Loaded } from '../formats/finding.ts';
import type { Suite } from '../formats/suite.ts';
import { TIERS, type Tier } from '../formats/tiers.ts';
import { type Agent, BRIEF, SUITE } from '../workspace/agent.ts';
import { count } from '../workspace/text.ts';
import { lintExam } from './exam.ts';
import { lintAnswersInReach } from './exam-answers.ts';
import { lintScopes } from './limits.ts';
import { lintLookup } from './lookup.ts';
import { lintMockReplies } from './mock-replies.ts';
import { lintMockedTool, lintMocks } from './mocks.ts';
import { excuseNewerRules } from './newer-rules.ts';
import { lintSuite } from './suite.ts';
import { leftOverSlots } from './text.ts';

function tooFewCases(suite: Suite, tier: Tier): FileFinding[] {
  return Object.entries(TIERS[tier].fewestCases).flatMap(([kind, fewest]) => {
    const found = suite.cases.filter((testCase) => testCase.kind === kind).length;
    const message = `Tier ${tier} needs ${count(fewest, `${kind} case`)}, and there are ${found}. Add ${fewest - found} more.`;
    return found < fewest ? [error({ file: suite.file, line: 1 }, 'too-few-cases', message)] : [];
  });
}

function danglingReferences(suite: Suite, references: Reference[]): FileFinding[] {
  const sections: Record<string, { id: string }[]> = { gate: suite.gates, case: suite.cases };
  return references
    .filter(({ kind, target }) => sections[kind]?.every(({ id }) => id !== target.toLowerCase()))
    .map(({ kind, target, place }) =>
      error(place, 'reference', `${SUITE} has no ${kind} "${target}". Add it, or fix the id.`),
    );
}

/** By all of today's rules, as for a new approval. */
export function lintNewDesign(agent: Agent): Loaded<Design> {
  const { value, findings, parts } = loadDesign(agent);
  const { brief, tier, matter, references = [], suite, fixture } = parts;
  const slots = [BRIEF, SUITE]
    .map((path) => join(agent.dir, path))
    .flatMap((file) => leftOverSlots(file, readDocument(file).value ?? ''));
  const goalPlace = matter?.placeOf('goal') ?? { file: join(agent.dir, BRIEF), line: 1 };
  const areRowsUnreadable = findings.some((finding) => finding.rule === 'examples' && isError(finding));
  const ofSuite = suite && [
    ...lintSuite(suite, fixture, brief, parts.repository),
    ...(tier ? tooFewCases(suite, tier) : []),
    ...danglingReferences(suite, references),
    ...lintMocks(agent, suite, fixture),
    ...lintMockReplies(suite, parts.examples?.columns),
    ...(brief && matter
      ? brief.tools.flatMap((tool, index) => lintMockedTool(tool, matter.placeOf('tools', index), suite.mocks))
      : []),
    ...(areRowsUnreadable ? [] : lintExam({ ...parts, suite, goalPlace })),
  ];
  const inReach = value ? lintAnswersInReach(agent, value, findings) : [];
  const scopes = matter ? lintScopes(matter, 'tools') : [];
  const lookup = matter && !areRowsUnreadable ? lintLookup(agent, parts, matter.placeOf('lookup')) : [];
  return { value, findings: [...findings, ...slots, ...scopes, ...lookup, ...(ofSuite ?? []), ...inReach] };
}

export function lintDesign(agent: Agent): Loaded<Design> {
  return excuseNewerRules(agent, lintNewDesign(agent));
}
