import { listSettingTexts } from './case-settings.ts';
import {
  type Check,
  cleanPath,
  isNegative,
  type Literal,
  leavesFolder,
  listLiteralTypes,
  startsPrograms,
} from './checks.ts';
import { planEscaping, RowError } from './escaping.ts';
import { combine, describeChoice, listMembers } from './label-lists.ts';
import { parseEcho, renderReply } from './mock-replies.ts';
import { listReplyTexts, type MockReply, mapReplies } from './mocks.ts';
import { blankPlaceholders, type Escaping, PLACEHOLDER } from './placeholder-syntax.ts';
import { splitQuotedLines } from './shell-quoting.ts';
import type { SimulatedUser } from './simulated-user.ts';
import type { SuiteCase } from './suite-sections.ts';
import { findColumn, type Row } from './table.ts';

export { RowError };

/** Gives a row's value for a placeholder's name. */
type Lookup = (name: string) => string;

/** The names between `{{` and `}}`, in order. */
export function findPlaceholders(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name.trim());
}

/** What the agent is given: the prompts, the files' names and contents, the case's own replies, and what a simulated user may tell it. */
export function listGivenTexts({ files, turns, mocks, user }: SuiteCase): string[] {
  const prompts = turns.map(({ prompt }) => prompt);
  return [...Object.entries(files).flat(), ...listReplyTexts(mocks), ...prompts, ...(user ? [user.persona] : [])];
}

/** Each column that the template names, once, as it is first written. */
export function listPlaceholders(template: SuiteCase): string[] {
  const literals = template.turns.flatMap(({ checks }) => checks.flatMap(({ args }) => args));
  const names = [...listGivenTexts(template), ...literals, ...listSettingTexts(template)].flatMap(findPlaceholders);
  return names.filter((name, index) => !findColumn(names.slice(0, index), name));
}

function planAt(type: Literal, text: string, start: number, length: number): Escaping {
  return planEscaping(type, blankPlaceholders(text.slice(0, start)), blankPlaceholders(text.slice(start + length)));
}

/** Why a check's placeholders could not be kept as text, whatever the row. */
export function findUnsafePlaceholders({ kind, args }: Check): string[] {
  return listLiteralTypes(kind).flatMap((type, position) => {
    const text = args[position] ?? '';
    return [...text.matchAll(PLACEHOLDER)].flatMap(({ 0: placeholder, index }) => {
      const plan = planAt(type, text, index, placeholder.length);
      return 'fault' in plan ? [`\`${placeholder}\` ${plan.fault}`] : [];
    });
  });
}

/** In a command, each line of a column among `lists` is an argument of its own. */
function fill(type: Literal, text: string, lookup: Lookup, lists: string[] = []): string {
  return text.replace(PLACEHOLDER, (placeholder: string, name: string, index: number) => {
    if (type === 'text') return lookup(name);
    const plan = planAt(type, text, index, placeholder.length);
    if ('fault' in plan) throw new RowError(`\`${placeholder}\` ${plan.fault}`);
    const escaped = plan.escape(lookup(name));
    return type === 'command' && findColumn(lists, name) ? splitQuotedLines(escaped) : escaped;
  });
}

function fillPath(template: string, lookup: Lookup): string {
  const path = fill('text', template, lookup);
  if (path === template) return path;
  if (leavesFolder(path.trim()) || cleanPath(path.trim()) === '.' || /\p{Cc}/u.test(path)) {
    throw new RowError(`\`${template}\` does not become a path inside the trial's folder.`);
  }
  return cleanPath(path);
}

function fillFiles(files: SuiteCase['files'], lookup: Lookup): SuiteCase['files'] {
  const entries = Object.entries(files).map(([template, content]) => {
    const path = fillPath(template, lookup);
    if (path !== template && startsPrograms(path.toLowerCase())) {
      throw new RowError(`\`${template}\` becomes a file that can start programs.`);
    }
    return [path, fill('text', content, lookup)];
  });
  const filled = Object.fromEntries(entries);
  if (Object.keys(filled).length < entries.length) throw new RowError('Two `file=` blocks get the same path.');
  return filled;
}

function fillCheck(check: Check, lookup: Lookup, lists: string[]): Check {
  const args = listLiteralTypes(check.kind).map((type, position) => {
    const literal = check.args[position] ?? '';
    if (type === 'path' || type === 'glob') fillPath(literal, lookup);
    return fill(type, literal, lookup, lists);
  });
  return { ...check, args };
}

/** A list among the `choices` means any of its members, so the check gets a form for each. */
function fillWithChoices(check: Check, row: Row, choices: string[], lists: string[]): Check {
  const named = check.args.flatMap(findPlaceholders).map((name) => findColumn(Object.keys(row), name));
  const listed = choices
    .filter((column) => named.includes(column) && row[column]?.startsWith('['))
    .map((column) => ({ column, members: listMembers(row[column] as string) }));
  const fillWith = (cells: string[][]): Check =>
    fillCheck(check, createLookup(cells.length > 0 ? { ...row, ...Object.fromEntries(cells) } : row), lists);
  if (check.kind === 'judge' || check.kind === 'expect')
    return fillWith(listed.map(({ column, members }) => [column, describeChoice(members)]));
  const forms = combine(listed.map(({ column, members }) => members.map((member) => [column, member]))).map(fillWith);
  const [first, ...others] = forms as [Check, ...Check[]];
  if (others.length === 0) return first;
  // The line breaks keep a comment in the command from swallowing the bracket.
  if (check.kind === 'run') return { ...first, args: [forms.map(({ args }) => `(\n${args[0]}\n)`).join(' || ')] };
  return { ...first, alternatives: others.map(({ args }) => args) };
}

export function fillChecks(checks: Check[], row: Row, choices: string[], lists: string[] = []): Check[] {
  return checks.map((check) => fillWithChoices(check, row, choices, lists));
}

/**
 * The template's turns that the row has a message for. The checks of another turn go with it, except those on a cell
 * that nothing else would check: the row would be right with any answer, so the turn before takes them.
 */
export function listAskedTurns({ turns }: SuiteCase, row: Row): (SuiteCase['turns'][number] & { place: number })[] {
  const all = turns.map((turn, place) => ({ ...turn, place }));
  const asked = all.length > 1 ? all.filter(({ prompt }) => fillText(prompt, row).trim()) : all;
  if (asked.length === 0 || asked.length === all.length) return all;
  const listColumns = ({ args }: Check): string[] =>
    args.flatMap(findPlaceholders).flatMap((name) => findColumn(Object.keys(row), name) ?? []);
  const kept = asked.flatMap(({ checks }) => checks);
  const checked = new Set(kept.flatMap(listColumns));
  const isNeeded = (check: Check): boolean => {
    const columns = listColumns(check);
    if (columns.length === 0) return kept.every(isNegative);
    return columns.some((column) => row[column]?.trim() && !checked.has(column));
  };
  for (const { place, checks } of all.filter((turn) => !asked.includes(turn))) {
    const heir = asked.findLast((turn) => turn.place < place) ?? (asked[0] as (typeof asked)[number]);
    heir.checks = [...heir.checks, ...checks.filter(isNeeded)];
  }
  return asked;
}

function fillReply(item: MockReply, lookup: Lookup): MockReply {
  const fillString = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? fill('text', value, lookup) : value;
  const when = item.when && JSON.parse(JSON.stringify(item.when), fillString);
  const reply = fill('text', item.reply, lookup);
  const columns = findPlaceholders(item.reply).filter((name) => lookup(name) !== `{{${name}}}`);
  const values = Object.fromEntries(columns.map((name) => [name, lookup(name)]));
  const template = { text: item.reply, values };
  if (findPlaceholders(reply).some(parseEcho)) return { ...item, when, reply, template };
  return { ...item, when, reply: renderReply({ ...item, template }, () => undefined) };
}

function fillUser(user: SimulatedUser, lookup: Lookup): SimulatedUser {
  const persona = fill('text', user.persona, lookup);
  if (!persona.trim()) throw new RowError('`user:` becomes empty, so the simulated user would have nothing to go by.');
  return { ...user, persona };
}

/** An echo is left for the mock to fill in, unless a column has its name. */
function createLookup(row: Row): Lookup {
  return (name) => {
    const column = findColumn(Object.keys(row), name);
    if (column === undefined && parseEcho(name)) return `{{${name}}}`;
    if (column === undefined) throw new RowError(`There is no column "${name.trim()}".`);
    return row[column] ?? '';
  };
}

export function fillText(template: string, row: Row): string {
  return fill('text', template, createLookup(row));
}

/**
 * The case for one row. A check's `text` stays the template's, so that printing it shows no value. Throws a
 * `RowError` when a value cannot stand in its place. In the `choices`, a list means any of its members.
 */
export function fillCase(template: SuiteCase, row: Row, choices: string[] = []): SuiteCase {
  const lookup = createLookup(row);
  const lists = template.solution ? ['tests'] : [];
  return {
    ...template,
    files: fillFiles(template.files, lookup),
    ...(template.ref && { ref: fill('text', template.ref, lookup) }),
    ...(template.solution && { solution: fill('text', template.solution, lookup) }),
    ...(template.hidden && { hidden: template.hidden.map((glob) => fill('glob', glob, lookup)) }),
    ...(template.hiddenFiles && { hiddenFiles: fillFiles(template.hiddenFiles, lookup) }),
    ...(template.mocks && { mocks: mapReplies(template.mocks, (item) => fillReply(item, lookup)) }),
    ...(template.user && { user: fillUser(template.user, lookup) }),
    turns: listAskedTurns(template, row).map(({ prompt, checks }) => ({
      prompt: fill('text', prompt, lookup),
      checks: fillChecks(checks, row, choices, lists),
    })),
  };
}
