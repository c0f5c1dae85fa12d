import { join } from 'node:path';
import { type Design, loadDesign } from '../agent/load.ts';
import type { Examples } from '../dataset/examples.ts';
import type { Reference } from '../formats/brief.ts';
import { readDocument } from '../formats/document.ts';
import { error, type FileFinding, isError, type Loaded } from '../formats/finding.ts';
import type { Suite } from '../formats/suite.ts';
import { TIERS, type Tier } from '../formats/tiers.ts';
import { type Agent, BRIEF, SUITE } from '../workspace/agent.ts';
import { count } from '../workspace/text.ts';
import { lintCommits } from './commits.ts';
import { lintExam, lintReview } from './exam.ts';
import { lintAnswersInReach } from './exam-answers.ts';
import { lintRowFiles } from './exam-files.ts';
import { lintScopes } from './limits.ts';
import { lintLookup } from './lookup.ts';
import { lintMockReplies } from './mock-replies.ts';
import { lintMockedTool, lintMocks } from './mocks.ts';
import { excuseNewerRules } from './newer-rules.ts';
import { lintRowsReadable } from './readable.ts';
import { lintGivenSolutions, lintHiddenGlobs } from './solutions.ts';
import { lintSuite } from './suite.ts';
import { leftOverSlots } from './text.ts';
import { lintUses } from './uses.ts';

/** Past fixes are the representative work, so beside them one such case is enough. */
function tooFewCases(suite: Suite, tier: Tier, examples?: Examples): FileFinding[] {
  const needed = { ...TIERS[tier].fewestCases, ...(suite.examples?.solution && examples && { representative: 1 }) };
  return Object.entries(needed).flatMap(([kind, fewest]) => {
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
  const ofCommits = suite ? lintCommits(suite, parts.repository, parts.examples) : [];
  // The rules about starting files read each case's commit, so they wait until all are there.
  const start = !ofCommits.some(isError) && (parts.repository || !suite?.repo) ? fixture : undefined;
  const ofSuite = suite && [
    ...ofCommits,
    ...lintSuite(suite, start, brief, parts.repository, parts.examples),
    ...(start ? lintHiddenGlobs(suite, start, parts.repository, parts.examples) : []),
    ...lintGivenSolutions(suite),
    ...(tier ? tooFewCases(suite, tier, parts.examples) : []),
    ...danglingReferences(suite, references),
    ...lintMocks(agent, suite, fixture),
    ...lintMockReplies(suite, parts.examples?.columns),
    ...(brief && matter
      ? brief.tools.flatMap((tool, index) => lintMockedTool(tool, matter.placeOf('tools', index), suite.mocks))
      : []),
    ...(areRowsUnreadable ? [] : lintExam({ ...parts, suite, fixture: start, goalPlace })),
    ...lintReview(matter?.placeOf('review') ?? goalPlace, suite, parts.brief),
  ];
  const inReach = value ? lintAnswersInReach(agent, value, findings) : [];
  const ofFiles = value && matter ? lintRowFiles(agent, value, matter.placeOf('tools')) : [];
  const onHosts = value && matter ? lintRowsReadable(value, value.brief.hosts, matter.placeOf('hosts')) : [];
  const scopes = matter ? lintScopes(matter, 'tools') : [];
  const lookup = matter && !areRowsUnreadable ? lintLookup(agent, parts, matter.placeOf('lookup')) : [];
  const uses = brief && matter ? lintUses(agent, brief, matter) : [];
  return {
    value,
    findings: [
      ...findings,
      ...slots,
      ...scopes,
      ...uses,
      ...lookup,
      ...(ofSuite ?? []),
      ...ofFiles,
      ...onHosts,
      ...inReach,
    ],
  };
}

export function lintDesign(agent: Agent): Loaded<Design> {
  return excuseNewerRules(agent, lintNewDesign(agent));
}
