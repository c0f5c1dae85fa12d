import { join } from 'node:path';
import type { Design } from '../formats/agent.ts';
import { type Reference, readBrief } from '../formats/brief.ts';
import { readDocument } from '../formats/document.ts';
import { error, type Finding, type Loaded } from '../formats/finding.ts';
import { readFixture } from '../formats/fixture.ts';
import { readSuite, type Suite } from '../formats/suite.ts';
import { TIERS, type Tier } from '../formats/tiers.ts';
import { type Agent, BRIEF, SUITE } from '../workspace/agent.ts';
import { count } from '../workspace/text.ts';
import { lintSuite } from './suite.ts';
import { leftOverSlots } from './text.ts';

function tooFewCases(suite: Suite, tier: Tier): Finding[] {
  return Object.entries(TIERS[tier].fewestCases).flatMap(([kind, fewest]) => {
    const found = suite.cases.filter((testCase) => testCase.kind === kind).length;
    const message = `Tier ${tier} needs ${count(fewest, `${kind} case`)}, and there are ${found}. Add ${fewest - found} more.`;
    return found < fewest ? [error({ file: suite.file, line: 1 }, 'too-few-cases', message)] : [];
  });
}

function danglingReferences(suite: Suite, references: Reference[]): Finding[] {
  const sections: Record<string, { id: string }[]> = { gate: suite.gates, case: suite.cases };
  return references
    .filter(({ kind, target }) => sections[kind]?.every(({ id }) => id !== target.toLowerCase()))
    .map(({ kind, target, place }) =>
      error(place, 'reference', `${SUITE} has no ${kind} "${target}". Add it, or fix the id.`),
    );
}

export function lintDesign(agent: Agent): Loaded<Design> {
  const { value: brief, tier, references, findings: briefFindings } = readBrief(agent);
  const { value: suite, findings: suiteFindings } = readSuite(agent);
  const slots = [BRIEF, SUITE]
    .map((path) => join(agent.dir, path))
    .flatMap((file) => leftOverSlots(file, readDocument(file).value ?? ''));
  const findings = [...briefFindings, ...suiteFindings, ...slots];
  if (!suite) return { findings };

  const { value: fixture, findings: fixtureFindings } = readFixture(agent, suite);
  return {
    value: brief && fixture && { brief, references, suite, fixture },
    findings: [
      ...findings,
      ...fixtureFindings,
      ...lintSuite(suite, fixture, brief),
      ...(tier ? tooFewCases(suite, tier) : []),
      ...danglingReferences(suite, references),
    ],
  };
}
