import { isDeepStrictEqual } from 'node:util';
import { type Examples, readExamples } from '../dataset/examples.ts';
import { settleStyles } from '../dataset/field-cells.ts';
import { type Brief, type Reference, readBrief } from '../formats/brief.ts';
import type { FileFinding, Loaded } from '../formats/finding.ts';
import type { FrontMatter } from '../formats/front-matter.ts';
import { readSource, type Source } from '../formats/source.ts';
import { readSuite, type Suite } from '../formats/suite.ts';
import type { Tier } from '../formats/tiers.ts';
import type { Agent } from '../workspace/agent.ts';
import { type Fixture, readFixture } from './fixture.ts';
import { type JudgeSource, readJudgeSources } from './judge-sources.ts';
import { type Repository, readRepository } from './repository.ts';
import { loadUsedAgents, type UsedAgent } from './used.ts';

/** The suite and the files that its cases are made of. They can be there before the brief. */
export interface SuiteFiles {
  suite: Suite;
  fixture: Fixture;
  repository?: Repository;
  examples?: Examples;
  judgeSources?: JudgeSource[];
}

/** What the user approves. */
export interface Design extends SuiteFiles {
  brief: Brief;
  references: Reference[];
}

/** An agent with everything that it is measured against. */
export interface LoadedAgent extends Design {
  agent: Agent;
  source: Source;
  /** Those that it calls, and those that they call. */
  used?: UsedAgent[];
  /** The warnings of lint that cast doubt on a result. */
  doubts?: FileFinding[];
}

export function loadSuiteFiles(agent: Agent): Loaded<SuiteFiles> & { parts: Partial<SuiteFiles> } {
  const { value: suite, findings: suiteFindings } = readSuite(agent);
  const { value: fixture, findings: fixtureFindings = [] } = suite ? readFixture(agent, suite) : {};
  const { value: examples, findings: examplesFindings } = readExamples(agent);
  if (suite?.examples && examples) settleStyles(suite.examples, examples);
  const { value: repository, findings: repositoryFindings = [] } = suite ? readRepository(agent, suite, examples) : {};
  const { value: judgeSources, findings: sourceFindings = [] } = suite ? readJudgeSources(agent, suite, examples) : {};
  return {
    value: suite && fixture && { suite, fixture, repository, examples, judgeSources },
    findings: [...suiteFindings, ...fixtureFindings, ...repositoryFindings, ...examplesFindings, ...sourceFindings],
    parts: { suite, fixture, repository, examples },
  };
}

/** `parts` holds whatever could be read, so that lint can report the faults of each in one pass. */
export function loadDesign(
  agent: Agent,
): Loaded<Design> & { parts: Partial<Design> & { tier?: Tier; matter?: FrontMatter } } {
  const { value: brief, tier, matter, references, findings } = readBrief(agent);
  const files = loadSuiteFiles(agent);
  return {
    value: brief && files.value && { brief, references, ...files.value },
    findings: [...findings, ...files.findings],
    parts: { brief, tier, matter, references, ...files.parts },
  };
}

/** Its findings are those of reading alone. A caller that has already read a part passes it in. */
export function loadAgent(
  agent: Agent,
  design: Loaded<Design> = loadDesign(agent),
  source = readSource(agent),
): Loaded<LoadedAgent> {
  const used = design.value?.brief.uses?.length ? loadUsedAgents(agent) : undefined;
  // Lint has read their briefs already.
  const ofUsed = used?.findings.filter((found) => !design.findings.some((known) => isDeepStrictEqual(known, found)));
  return {
    value: design.value && source.value && { ...design.value, agent, source: source.value, used: used?.value },
    findings: [...design.findings, ...source.findings, ...(ofUsed ?? [])],
  };
}
