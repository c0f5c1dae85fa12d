import { join } from 'node:path';
import type { LoadedAgent } from '../agent/load.ts';
import { matchLines } from '../formats/document.ts';
import { error, type FileFinding, warning } from '../formats/finding.ts';
import type { FrontMatter } from '../formats/front-matter.ts';
import { headingSlugs, slugify } from '../formats/markdown.ts';
import { findSourceForm, PAGE_FIX, PAGE_LIMIT_BYTES, SKILL_PAGE, type Source } from '../formats/source.ts';
import { TIERS } from '../formats/tiers.ts';
import { covers, toList } from '../formats/tools.ts';
import { BRIEF, isAgentName } from '../workspace/agent.ts';
import { toText } from '../workspace/files.ts';
import { findForm, type Kind } from '../workspace/forms.ts';
import { heldOutRowsAbsent } from './held-out.ts';
import { lintInstructions } from './instructions.ts';
import { deniedFieldsExist, limitsEnforced, lintScopes } from './limits.ts';
import { lintPlugin } from './plugin.ts';
import { lintDocs } from './readable.ts';
import { lintSkillFiles, lintSkillPage } from './skill.ts';
import { lintSubagent } from './subagent.ts';
import { expiredFacts, leftOverSlots, unfinishedWords } from './text.ts';
import { lintUsedSources } from './uses.ts';

type Rule = (loaded: LoadedAgent) => FileFinding[];

function listPages({ agent, source }: LoadedAgent): { file: string; text: string }[] {
  return source.files
    .filter(({ path }) => path.endsWith('.md'))
    .map(({ path, content }) => ({ file: join(agent.dir, path), text: toText(content) }));
}

const matchesBrief: Rule = ({ brief, source: { definition } }) => {
  const { name, model } = definition.data;
  const findings: FileFinding[] = [];
  if (name && name !== brief.name) {
    findings.push(
      error(
        definition.placeOf('name'),
        'name',
        `The brief names this agent ${brief.name}. Write \`name: ${brief.name}\`.`,
      ),
    );
  }
  if (model && brief.model !== 'inherit' && model !== brief.model) {
    findings.push(
      error(
        definition.placeOf('model'),
        'model',
        `The brief asks for the model ${brief.model}. Write that, or remove the key.`,
      ),
    );
  }
  return findings;
};

const toolsWithinBrief: Rule = ({ brief, source: { definition, skills } }) => {
  const beyond = (matter: FrontMatter, key: string, tools = toList(matter.data[key]) ?? []): FileFinding[] =>
    tools
      .filter((tool) => !brief.tools.some((granted) => covers(granted, tool)))
      .map((tool) =>
        error(
          matter.placeOf(key),
          'tools',
          `\`${key}\` grants ${tool}, which the brief does not. Remove it, or add it to the brief for a new /build.`,
        ),
      );
  return [
    ...beyond(definition, 'tools'),
    ...(findForm(brief).isChosen ? beyond(definition, 'allowed-tools') : []),
    ...beyond(definition, 'memory', definition.data.memory ? ['Write', 'Edit'] : []),
    ...skills.flatMap((skill) => beyond(skill.matter, 'allowed-tools')),
  ];
};

const lineBudget: Rule = ({ brief, source: { definition } }) => {
  const { file, bodyLine, body } = definition;
  const lines = body.trim().split('\n').length;
  const { noun, maxLines, isHostFile } = findForm(brief);
  const most = maxLines ?? TIERS[brief.tier].promptLines;
  if (body.trim() === '')
    return [
      error(
        { file, line: bodyLine },
        'empty',
        `The ${noun} has no instructions. Write them${isHostFile ? '' : ' below the front matter'}.`,
      ),
    ];
  const message = maxLines
    ? `The ${noun} has ${lines} lines, and the limit is ${most}. Move details to ${isHostFile ? 'other files of the project' : 'references/'}.`
    : `The prompt has ${lines} lines, and Tier ${brief.tier} allows ${most}. Move facts to docs/ and procedures to skills.`;
  return lines > most ? [error({ file, line: bodyLine + most }, 'line-budget', message)] : [];
};

const skillPages: Rule = ({ source }) =>
  source.skills.flatMap(({ name, matter: { data, placeOf } }) => {
    const findings: FileFinding[] = [];
    if (!isAgentName(name) || data.name !== name) {
      findings.push(
        error(
          placeOf('name'),
          'skill',
          `A skill and its folder share one name, of lower case, digits and hyphens. Write \`name: ${slugify(name)}\`.`,
        ),
      );
    }
    if (typeof data.description !== 'string' || data.description.trim() === '') {
      findings.push(
        error(placeOf('description'), 'skill', 'This skill has no description. Add one that says when to use it.'),
      );
    }
    return findings;
  });

const skillsPresent: Rule = ({ agent, brief, source }) => {
  const pages = source.files.map(({ path }) => SKILL_PAGE.exec(path)?.[1]);
  const isAbsent = (name: string): boolean => !pages.includes(name);
  const strays = source.files.filter(({ path }) => path.startsWith('skills/') && isAbsent(path.split('/')[1] ?? ''));
  return [
    ...strays.map(({ path }) =>
      error(
        { file: join(agent.dir, path), line: 1 },
        'skill',
        'This file belongs to no skill. A skill is skills/<name>/SKILL.md.',
      ),
    ),
    ...(toList(source.definition.data.skills) ?? [])
      .filter(isAbsent)
      .map((name) =>
        error(
          source.definition.placeOf('skills'),
          'missing-skill',
          `There is no skills/${name}/SKILL.md. Write it, or remove the name.`,
        ),
      ),
    ...brief.skills
      .filter(isAbsent)
      .map((name) =>
        warning(
          { file: join(agent.dir, BRIEF), line: 1 },
          'missing-skill',
          `The brief plans a skill ${name}. Write skills/${name}/SKILL.md.`,
        ),
      ),
  ];
};

const preventionsResolve: Rule = ({ references, source }) =>
  references
    .filter(({ kind }) => ['rule', 'template', 'knowledge', 'script', 'hook'].includes(kind))
    .flatMap(({ kind, target, place }) => {
      const [path = '', heading] = target.split('#');
      const file = source.files.find((candidate) => candidate.path === path);
      const refuse = (message: string): FileFinding[] => [error(place, 'reference', message)];
      if (!file) return refuse(`The agent has no file ${path}. Write it, or fix the reference.`);
      if (heading && !headingSlugs(toText(file.content)).includes(slugify(heading))) {
        return refuse(`${path} has no heading "${heading}". Add it, or fix the reference.`);
      }
      const isWired = kind !== 'hook' || JSON.stringify(source.definition.data.hooks ?? '').includes(path);
      return isWired
        ? []
        : refuse(`No hook in ${findSourceForm(source.files).definition} runs ${path}. Add it under \`hooks:\`.`);
    });

const ownPathsResolve: Rule = (loaded) =>
  listPages(loaded).flatMap(({ file, text }) =>
    matchLines(text, /\$\{AGENT_DIR\}\/([\p{L}\p{N}_./-]*[\p{L}\p{N}_])/gu)
      .filter(({ match }) => !loaded.source.files.some(({ path }) => path.startsWith(match[1] ?? '')))
      .map(({ match, line }) =>
        error(
          { file, line },
          'missing-file',
          `${match[1]} is not in docs/, scripts/ or skills/. Write it, or fix the path.`,
        ),
      ),
  );

const pageSizes: Rule = ({ agent, source }) =>
  source.files
    .filter(({ path, content }) => path.endsWith('.md') && content.length > PAGE_LIMIT_BYTES)
    .map(({ path }) =>
      error({ file: join(agent.dir, path), line: 1 }, 'large-page', `This page is too large. ${PAGE_FIX}`),
    );

const finishedText: Rule = (loaded) =>
  listPages(loaded).flatMap(({ file, text }) =>
    [leftOverSlots, unfinishedWords, expiredFacts].flatMap((rule) => rule(file, text)),
  );

export function lintDefinition({ definition, files }: Source): FileFinding[] {
  const { isHostFile, isChosen } = findSourceForm(files);
  if (isHostFile) return [];
  return isChosen ? lintSkillPage(definition) : lintSubagent(definition);
}

const FILE_RULES: Record<Kind, Rule[]> = {
  agent: [skillPages, skillsPresent, ownPathsResolve],
  skill: [lintSkillFiles],
  instructions: [lintInstructions],
};

const RULES: Rule[] = [
  ({ source }) => lintDefinition(source),
  matchesBrief,
  toolsWithinBrief,
  limitsEnforced,
  lintPlugin,
  ({ source }) => [...lintScopes(source.definition, 'tools'), ...lintScopes(source.definition, 'disallowedTools')],
  deniedFieldsExist,
  lineBudget,
  pageSizes,
  lintDocs,
  (loaded) => FILE_RULES[findForm(loaded.brief).kind].flatMap((rule) => rule(loaded)),
  preventionsResolve,
  finishedText,
  heldOutRowsAbsent,
  lintUsedSources,
];

export function lintSource(loaded: LoadedAgent): FileFinding[] {
  return RULES.flatMap((rule) => rule(loaded));
}
