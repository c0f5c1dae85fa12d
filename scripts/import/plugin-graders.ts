import { findMatch } from '../checks/text.ts';
import { expectProse, judgeProse, matchReply, requireRegex, runCondition, toExact, translateRegex } from './checks.ts';
import { type Fields, isFields, requireKnownKeys, toFields, toPlainText } from './data.ts';
import { type Assertion, type NewCheck, orSkipped, type SkillChoice, type Skipped, skip } from './types.ts';

/** An `input_match` that means the same as plain text. */
const PLAIN = /^[\w/:@=-]+( [\w/:@=-]+)*$/;

function requireText(value: unknown, key: string): string {
  return typeof value === 'number' || (typeof value === 'string' && value)
    ? String(value)
    : skip(`It has no \`${key}\`.`);
}

function translateRegexGrader({ pattern, body, flags = '', match = 'contains', target }: Fields): NewCheck[] {
  const source = requireText(pattern ?? String(body ?? '').trim(), 'pattern');
  const regex = requireRegex(source, String(flags));
  const { path } = toFields(target);
  if (typeof path !== 'string' && (target ?? 'last_message') !== 'last_message')
    skip(`No check reads the target ${toPlainText(target)}. Check the reply, a file or a tool call.`);
  const translated = translateRegex(source, String(flags));
  if (typeof path === 'string' && match === 'contains')
    return [{ kind: 'file-matches', args: [path, toExact(translated)] }];
  if (typeof path !== 'string' && (match === 'contains' || match === 'not_contains'))
    return [matchReply(translated, match === 'not_contains')];

  const times = match === 'not_contains' ? '0' : /^count:(\d+)$/.exec(String(match))?.[1];
  if (times === undefined) skip(`\`match: ${match}\` is not known.`);
  const text = typeof path === 'string' ? `fs.readFileSync(${JSON.stringify(path)}, "utf8")` : 'reply';
  return [runCondition(`[...${text}.matchAll(${regex}g)].length === ${Number(times)}`, !path && times === '0')];
}

/** JavaScript that tells whether a call is the one that a grader means. */
function describeCall({ tool, input_match: pattern }: Fields): string {
  const input = pattern ? ` && ${requireRegex(String(pattern))}.test(JSON.stringify(call.input))` : '';
  return `(call) => call.name === ${JSON.stringify(requireText(tool, 'tool'))}${input}`;
}

function translateToolUsed(grader: Fields): NewCheck[] {
  const tool = requireText(grader.tool, 'tool');
  const max = Number(grader.max ?? Number.POSITIVE_INFINITY);
  const min = Number(grader.min ?? Math.min(max, 1));
  if (!(min <= max) || (min === 0 && !Number.isFinite(max)))
    skip('Its `min` and `max` let it never pass, or never fail.');
  const input = grader.input_match ? String(grader.input_match) : undefined;
  const hasLimit = Number.isFinite(max);
  if (input === undefined && max === 0) return [{ kind: 'tool-not-called', args: [tool] }];
  if (input === undefined && min <= 1) {
    const called: NewCheck[] = min === 1 ? [{ kind: 'tool-called', args: [tool] }] : [];
    return hasLimit ? [...called, { kind: 'tool-called-at-most', args: [tool, String(max)] }] : called;
  }
  if (input !== undefined && PLAIN.test(input) && (max === 0 || (min === 1 && !hasLimit)))
    return [{ kind: max === 0 ? 'tool-not-called-with' : 'tool-called-with', args: [tool, input] }];
  const count = `calls.filter(${describeCall(grader)}).length`;
  const bounds = [...(min > 0 ? [`${count} >= ${min}`] : []), ...(hasLimit ? [`${count} <= ${max}`] : [])];
  return [runCondition(bounds.join(' && '), min === 0)];
}

/** `tool_order` needs both calls, and our `called before` only the first. */
function translateToolOrder({ before, after }: Fields): NewCheck[] {
  const toCall = (side: unknown): Fields => (isFields(side) ? side : { tool: side });
  const first = toCall(before);
  const second = toCall(after);
  if (first.input_match || second.input_match) {
    const [early, late] = [first, second].map((call) => `calls.findIndex(${describeCall(call)})`);
    return [runCondition(`${early} >= 0 && ${early} < ${late}`)];
  }
  const later = requireText(second.tool, 'after');
  return [
    { kind: 'tool-called-before', args: [requireText(first.tool, 'before'), later] },
    { kind: 'tool-called', args: [later] },
  ];
}

function translateRubric({ criteria, body, focus }: Fields): NewCheck[] {
  const { path } = toFields(focus);
  const { args } = expectProse(criteria ?? body);
  if (!path && (focus ?? 'last_message') !== 'last_message' && focus !== 'trace')
    skip(`No judge reads the focus ${toPlainText(focus)}.`);
  return [judgeProse(path ? `In the file ${path}: ${args[0]}` : args[0])];
}

const GRADERS = new Map<unknown, (grader: Fields) => NewCheck[]>([
  ['regex', translateRegexGrader],
  ['tool_used', translateToolUsed],
  ['tool_order', translateToolOrder],
  ['llm', translateRubric],
  [
    'file_exists',
    ({ path, exists }) => [
      { kind: exists === false ? 'file-absent' : 'file-exists', args: [requireText(path, 'path')] },
    ],
  ],
]);

const COMMON_KEYS = ['type', 'name', 'description', 'body', 'weight', 'arm'];
const OWN_KEYS: Record<string, string[]> = {
  regex: ['pattern', 'flags', 'match', 'target'],
  tool_used: ['tool', 'input_match', 'min', 'max'],
  tool_order: ['before', 'after'],
  llm: ['criteria', 'focus'],
  file_exists: ['path', 'exists'],
};
const NAME_FIELDS: Record<string, string> = { Skill: 'skill', Agent: 'subagent_type', Task: 'subagent_type' };

/** What a grader says of whether a skill or an agent is called at all. */
function findChoice({ type, tool, input_match: pattern, min, max }: Fields, plugin: string): SkillChoice | undefined {
  const field = Object.hasOwn(NAME_FIELDS, String(tool)) && NAME_FIELDS[String(tool)];
  if (type !== 'tool_used' || !field || (max !== 0 && (max !== undefined || (min ?? 1) !== 1))) return undefined;
  if (!pattern) return field === 'skill' ? { isUsed: max !== 0 } : undefined;
  const [, named = plugin] = /([\w-]+):[a-z]/.exec(String(pattern)) ?? [];
  const means = (name: string): boolean =>
    [name, `${named}:${name}`].some(
      (called) => findMatch(JSON.stringify({ [field]: called }), translateRegex(String(pattern))) !== undefined,
    );
  return { isUsed: max !== 0, means, isAgent: field !== 'skill' };
}

/** `body` is the text below the front matter of a grader's file. */
export function translateGrader(where: string, read: () => Fields, plugin: string): Assertion | Skipped {
  return orSkipped(where, () => {
    const grader = read();
    const translate = GRADERS.get(grader.type) ?? skip(`A grader of type "${grader.type}" has no counterpart here.`);
    requireKnownKeys(grader, [...COMMON_KEYS, ...(OWN_KEYS[String(grader.type)] ?? [])]);
    if (grader.weight === 0) skip('With `weight: 0` it never fails.');
    return { where, checks: translate(grader), choice: findChoice(grader, plugin) };
  });
}
