import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readDocument } from '../formats/document.ts';
import { type FileFinding, isError, warning } from '../formats/finding.ts';
import { isUserOnly } from '../formats/front-matter.ts';
import { lintSubagent, unknownTools } from '../lint/subagent.ts';
import { expiredFacts } from '../lint/text.ts';
import { listFiles } from '../workspace/files.ts';
import { type Cost, estimateCost, formatListing, MOST_SKILL_CHARS, overListingBudget } from './cost.ts';
import { survey } from './discover.ts';
import { competingDescriptions, duplicateNames } from './duplicates.ts';
import { type Item, isDroppable, readItem } from './item.ts';
import { widePermissions } from './permissions.ts';
import { missingFiles, missingSkills } from './references.ts';
import { literalPlaceholders } from './samples.ts';
import { groupBySetup } from './setups.ts';

export interface Audit {
  findings: FileFinding[];
  /** Those that Claude Code loads. */
  agents: number;
  skills: number;
  cost: Cost;
}

type Rule = (item: Item) => FileFinding[];

const ownKeys: Rule = (item) => {
  if (isDroppable(item)) return lintSubagent(item);
  const message = `Without a description, Claude cannot tell when to use this ${item.kind}. Add one line of text under \`description:\`.`;
  const isUndescribed = item.description.trim() === '' && !isUserOnly(item);
  return [
    ...(isUndescribed ? [warning(item.placeOf('description'), 'no-description', message)] : []),
    ...(item.kind === 'skill'
      ? unknownTools(item, 'allowed-tools')
      : lintSubagent(item).filter((finding) => !isError(finding))),
  ];
};

const ignoredInPlugin: Rule = ({ kind, plugin, data, placeOf }) =>
  ['hooks', 'mcpServers', 'permissionMode']
    .filter((key) => kind === 'agent' && plugin && data[key])
    .map((key) =>
      warning(
        placeOf(key),
        'ignored-key',
        `A plugin's agent ignores \`${key}\`. Remove it, or move the agent to .claude/agents/.`,
      ),
    );

const cutShort: Rule = (item) => {
  const { length } = formatListing(item);
  const message = `Claude sees only the first ${MOST_SKILL_CHARS} of these ${length} characters. Shorten the description.`;
  return item.kind === 'skill' && length > MOST_SKILL_CHARS
    ? [warning(item.placeOf('description'), 'cut-at-limit', message)]
    : [];
};

/** In the item, and in the pages of a skill or of an agent that we delivered. */
const staleFacts: Rule = ({ file, text, kind, scope, name }) => {
  const dir = kind === 'skill' ? dirname(file) : join(scope, '../agent-files', encodeURIComponent(name));
  const pages = (existsSync(dir) ? listFiles(dir) : [])
    .map((path) => join(dir, path))
    .filter((page) => page !== file && page.endsWith('.md'));
  return [...expiredFacts(file, text), ...pages.flatMap((page) => expiredFacts(page, readDocument(page).value ?? ''))];
};

const RULES: Rule[] = [
  ownKeys,
  ignoredInPlugin,
  cutShort,
  widePermissions,
  missingFiles,
  literalPlaceholders,
  staleFacts,
];

/** Rules about items that are loaded together. */
const SETUP_RULES: ((items: Item[]) => FileFinding[])[] = [
  duplicateNames,
  competingDescriptions,
  overListingBudget,
  (items) => estimateCost(items).findings,
];

/** Reads agents and skills as Claude Code would. It runs nothing, and writes nothing. */
export function audit(paths: string[]): Audit {
  const { found, findings: manifestFaults } = survey(paths);
  const results = found.map((candidate) => {
    const { value: item, findings } = readItem(candidate);
    return { item, findings: [...findings, ...(item ? RULES.flatMap((rule) => rule(item)) : [])] };
  });
  const loaded = results.flatMap(({ item, findings }) =>
    item && !item.excluded && !findings.some(isError) ? [item] : [],
  );
  const skills = loaded.filter(({ kind }) => kind === 'skill');
  const known = new Set(skills.flatMap(({ name, data }) => [name, String(data.name ?? name)]));
  const { cost } = estimateCost(loaded);
  const findings = [
    ...manifestFaults,
    ...results.flatMap((result) => result.findings),
    ...loaded.flatMap((item) => missingSkills(item, known)),
    ...groupBySetup(loaded).flatMap((items) => SETUP_RULES.flatMap((rule) => rule(items))),
  ];
  const unique = new Map(findings.map((finding) => [JSON.stringify(finding), finding]));
  return { findings: [...unique.values()], agents: loaded.length - skills.length, skills: skills.length, cost };
}
