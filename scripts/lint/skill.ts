// A skill as the deliverable, by the Agent Skills specification (https://agentskills.io/specification).
import { join } from 'node:path';
import type { LoadedAgent } from '../agent/load.ts';
import { matchLines } from '../formats/document.ts';
import { error, type FileFinding, warning } from '../formats/finding.ts';
import type { FrontMatter } from '../formats/front-matter.ts';
import { toolName } from '../formats/tools.ts';
import { BRIEF, isAgentName } from '../workspace/agent.ts';
import { toText } from '../workspace/files.ts';
import { unknownTools } from './subagent.ts';

type Rule = (matter: FrontMatter) => FileFinding[];

const STANDARD_KEYS = ['name', 'description', 'license', 'compatibility', 'metadata', 'allowed-tools'];
const CLAUDE_KEYS =
  `agent argument-hint arguments context disable-model-invocation disallowed-tools effort hooks model paths shell
  user-invocable when_to_use`.split(/\s+/);

const TEXTS = [
  { key: 'description', most: 1024, isRequired: true, fix: 'Say what the skill does, and when to use it.' },
  { key: 'compatibility', most: 500, isRequired: false, fix: 'Say what the skill needs, or remove the key.' },
];

const validName: Rule = ({ data: { name }, placeOf }) => {
  const message =
    "A skill's `name` is its folder's: up to 64 lower-case letters, digits and single hyphens. Write that.";
  return typeof name === 'string' && isAgentName(name) ? [] : [error(placeOf('name'), 'skill', message)];
};

const textsWithinLimits: Rule = ({ data, placeOf }) =>
  TEXTS.flatMap(({ key, most, isRequired, fix }) => {
    const text = data[key];
    if (text === undefined && !isRequired) return [];
    if (typeof text !== 'string' || text.trim() === '')
      return [error(placeOf(key), 'skill', `\`${key}\` must be text. ${fix}`)];
    const { length } = [...text];
    const message = `\`${key}\` has ${length} characters, and the limit is ${most}. Shorten it.`;
    return length > most ? [error(placeOf(key), 'skill', message)] : [];
  });

const flatMetadata: Rule = ({ data: { metadata }, placeOf }) => {
  const isMapping = typeof metadata === 'object' && metadata !== null && !Array.isArray(metadata);
  if (metadata === undefined || (isMapping && Object.values(metadata).every((value) => typeof value === 'string')))
    return [];
  return [
    error(placeOf('metadata'), 'skill', '`metadata` maps names to text. Write entries such as `version: "1.0"`.'),
  ];
};

const knownKeys: Rule = ({ data, placeOf }) =>
  Object.keys(data)
    .filter((key) => !STANDARD_KEYS.includes(key))
    .map((key) =>
      CLAUDE_KEYS.includes(key)
        ? warning(
            placeOf(key),
            'skill',
            `\`${key}\` is not in the Agent Skills specification, so only Claude Code reads it. Remove it if the skill must work elsewhere.`,
          )
        : error(
            placeOf(key),
            'skill',
            `A skill has no key \`${key}\`. Move it under \`metadata\`, or use one of: ${STANDARD_KEYS.join(', ')}.`,
          ),
    );

const mayBeChosen: Rule = ({ data, placeOf }) => {
  const key = 'disable-model-invocation';
  const message = `With \`${key}\` the model cannot choose this skill, so no trial would use it. Remove the key.`;
  return String(data[key]) === 'true' ? [error(placeOf(key), 'skill', message)] : [];
};

/** What Claude Code replaces with an argument. It leaves $1.50, $1k, US$1 and \$1 alone. Few calls have over ten. */
const PLACEHOLDER = /(?<![\w\\])\$(?:(\d)(?!\w|[.,]\d)|ARGUMENTS\[\d\])/g;
const AWK_OR_SQL = /\bawk\b.*\{[^}]*$|\b(WHERE|VALUES|SET|LIMIT)\b/;

/** YAML reads the hint `[file] [line]` as text, and `[file]` as a list. */
function countArguments({ arguments: names, 'argument-hint': hint }: FrontMatter['data']): number {
  const count = (value: unknown): number =>
    Array.isArray(value) ? value.length : (String(value ?? '').match(/\[[^\]]*\]|<[^>]*>|\S+/g)?.length ?? 0);
  return Math.max(count(names), count(hint));
}

/** A skill may speak of its arguments without listing them. It then takes those that it uses from $0 on, with no gap. */
function countUnlisted(data: FrontMatter['data'], body: string): number {
  const listed = `${data.arguments ?? ''}${data['argument-hint'] ?? ''}`;
  const isOpen = listed
    ? /\.{3}|…/.test(listed)
    : /\barguments?\b/i.test(`${data.description} ${body}`) || String(data['disable-model-invocation']) === 'true';
  const used = new Set([...body.matchAll(PLACEHOLDER)].map(([, digit]) => Number(digit)));
  let count = 0;
  while (isOpen && used.has(count)) count++;
  return count;
}

/**
 * `$1` stands for an argument only where the skill says that it takes that one, and `$0` is the first. In a guide to
 * writing skills, `$ARGUMENTS[0]` is a sample too.
 */
export function lintPlaceholders({ file, data, body, bodyLine }: FrontMatter, isGuide = false): FileFinding[] {
  const declared = Math.max(countArguments(data), isGuide ? 0 : countUnlisted(data, body));
  const isLiteral = ({ 1: digit, index, input }: RegExpExecArray): boolean => {
    if (digit === undefined) return isGuide && declared === 0;
    return Number(digit) >= declared || AWK_OR_SQL.test(input.slice(Math.max(0, index - 200), index));
  };
  const [first, ...others] = matchLines(body, PLACEHOLDER).filter(({ match }) => isLiteral(match));
  if (!first) return [];
  const [text] = first.match;
  const more = others.length > 0 ? ` The file has ${others.length} more.` : '';
  const message = `When the skill is called with enough arguments, Claude reads one of them in place of ${text}. Write \\${text} to keep it. If it is an argument, list them all in \`argument-hint\`; $0 is the first.${more}`;
  return [warning({ file, line: bodyLine + first.line - 1 }, 'argument-placeholder', message)];
}

const RULES: Rule[] = [
  validName,
  textsWithinLimits,
  flatMetadata,
  knownKeys,
  mayBeChosen,
  (matter) => lintPlaceholders(matter),
  (matter) => unknownTools(matter, 'allowed-tools'),
];

export function lintSkillPage(matter: FrontMatter): FileFinding[] {
  return RULES.flatMap((rule) => rule(matter));
}

/** The folder is installed as it is, so its pages name their files by relative paths. */
export function lintSkillFiles({ agent, brief, source: { definition, files } }: LoadedAgent): FileFinding[] {
  const marks = files
    .filter(({ path }) => path.endsWith('.md'))
    .flatMap(({ path, content }) =>
      matchLines(toText(content), /\$\{AGENT_DIR\}/g).map(({ line }) =>
        error(
          { file: join(agent.dir, path), line },
          'missing-file',
          'A skill has no AGENT_DIR. Write a path from its own folder, such as references/rates.md.',
        ),
      ),
    );
  const broken = matchLines(definition.body, /\]\((?:\.\/)?((?:references|assets|scripts)\/[\w./-]+)[)#]/g)
    .filter(({ match }) => !files.some(({ path }) => path.startsWith(match[1] ?? '')))
    .map(({ match, line }) =>
      error(
        { file: definition.file, line: definition.bodyLine + line - 1 },
        'missing-file',
        `The skill has no file ${match[1]}. Write it, or fix the link.`,
      ),
    );
  const isUnreadable =
    files.some(({ path }) => path.startsWith('references/')) &&
    !brief.tools.some((tool) => ['Read', 'Bash'].includes(toolName(tool)));
  const unread = warning(
    { file: join(agent.dir, BRIEF), line: 1 },
    'tools',
    "No trial can open the skill's references/. Add Read to the brief's tools.",
  );
  return [...marks, ...broken, ...(isUnreadable ? [unread] : [])];
}
