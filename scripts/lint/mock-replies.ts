// The schemas and replies of a mock, whether it is a file or a case's block.
import { error, type FileFinding, type Place } from '../formats/finding.ts';
import { compileSchema, findUnknownField, readPath } from '../formats/json-schema.ts';
import { blankReply, matchesFields, parseEcho, parseJsonReply } from '../formats/mock-replies.ts';
import {
  listAwaited,
  listStrings,
  type Mock,
  type MockReply,
  type Mocks,
  type MockTool,
  meansTool,
  overrideReplies,
} from '../formats/mocks.ts';
import { findPlaceholders } from '../formats/placeholders.ts';
import type { Suite } from '../formats/suite.ts';
import { findColumn } from '../formats/table.ts';
import { clip, oneLine } from '../workspace/text.ts';

/** A tool of the suite's mocks, with the replies that any case gives it. */
interface KnownTool extends MockTool {
  server: string;
}

interface Subject {
  tool: KnownTool;
  item: MockReply;
  /** The replies above it. */
  earlier: MockReply[];
  tools: KnownTool[];
  /** Those that a row fills in here. */
  columns: string[];
  at(...keys: string[]): Place;
}

const listNames = (names: string[]): string => clip([...new Set(names)].join(', '), 300);

function findTools(name: string, server: string, tools: KnownTool[]): KnownTool[] {
  const home = { server, mock: { tools: tools.filter((tool) => tool.server === server) } };
  return tools.filter((tool) => meansTool(name, home, { server: tool.server, tool: tool.name }));
}

function lintField(tool: MockTool, path: string[], place: Place): FileFinding[] {
  const unknown = findUnknownField(tool.inputSchema, path);
  if (!unknown) return [];
  const fix = unknown.known.length > 0 ? `Use one of: ${listNames(unknown.known)}.` : 'Remove it.';
  return [error(place, 'mock-name', `The input of ${tool.name} has no field \`${unknown.name}\` there. ${fix}`)];
}

function listPaths(value: unknown): string[][] {
  if (typeof value !== 'object' || value === null) return [[]];
  return Object.entries(value).flatMap(([key, part]) => listPaths(part).map((path) => [key, ...path]));
}

function lintWhen({ tool, item, at }: Subject): FileFinding[] {
  return listPaths(item.when).flatMap((path) => lintField(tool, path, at('when', ...path)));
}

function lintEchoes({ tool, item, tools, columns, at }: Subject): FileFinding[] {
  return [...new Set(findPlaceholders(item.reply))].flatMap((name) => {
    const echo = parseEcho(name);
    if (!echo || findColumn(columns, name)) return [];
    if (!echo.tool) return lintField(tool, echo.path, at('reply'));
    const [source] = findTools(echo.tool, tool.server, tools);
    if (listAwaited(item).includes(echo.tool)) return source ? lintField(source, echo.path, at('reply')) : [];
    const message = `\`{{${name}}}\` is filled in only for a tool that the reply's \`after\` names. Add it there, or fix the name.`;
    return source || item.after ? error(at('reply'), 'mock-name', message) : [];
  });
}

/** Whether some order of calls gets the tool to answer without an error. */
function canSucceed(tool: KnownTool, tools: KnownTool[], waiting: KnownTool[] = []): boolean {
  const isMet = (name: string): boolean =>
    findTools(name, tool.server, tools).some((other) => canSucceed(other, tools, [...waiting, tool]));
  return !waiting.includes(tool) && tool.replies.some((item) => !item.error && listAwaited(item).every(isMet));
}

function lintAfter({ tool, item, tools, at }: Subject): FileFinding[] {
  return listAwaited(item).flatMap((name) => {
    const found = findTools(name, tool.server, tools);
    const known = listNames(tools.map((other) => other.name));
    if (found.length === 0)
      return error(at('after'), 'mock-name', `No mock has a tool \`${name}\`. Name one of: ${known}.`);
    const message = `No call to ${name} can succeed, so this reply is never given. Give ${name} a reply that is no error and need not wait.`;
    return found.some((other) => canSucceed(other, tools)) ? [] : error(at('after'), 'mock-unreachable', message);
  });
}

/** Whether every call that `later` could answer goes to `first`. */
function shadows(first: MockReply, later: MockReply): boolean {
  if (first.once || !listAwaited(first).every((name) => listAwaited(later).includes(name))) return false;
  const { when } = first;
  if (when === undefined) return true;
  if (typeof when === 'string')
    return listStrings(later.when).some((text) => text.toLowerCase().includes(when.toLowerCase()));
  const isAsked = (path: string[]): boolean => readPath(when, path) !== null || readPath(later.when, path) === null;
  return matchesFields(when, later.when) && listPaths(when).every(isAsked);
}

function lintOrder({ item, earlier, at }: Subject): FileFinding[] {
  const index = earlier.findIndex((first) => shadows(first, item));
  const message = `Reply ${index + 1} of this tool answers every call that this one could. Move this one above it.`;
  return index < 0 ? [] : [error(at(), 'mock-unreachable', message)];
}

/** What a placeholder will hold is not known yet, so a reply with one need only be JSON. */
function lintOutput({ tool, item, at }: Subject): FileFinding[] {
  if (!tool.outputSchema || item.error || /^\{\{[^{}]*\}\}$/.test(item.reply)) return [];
  const blank = blankReply(item.reply);
  const value = parseJsonReply(blank);
  const misfit = value && blank === item.reply ? compileSchema(tool.outputSchema).check?.(value) : undefined;
  const fault = value ? misfit : 'it is not a map';
  const message = `A client would refuse this reply, by the outputSchema of ${tool.name}: ${fault}. Write it as the server would.`;
  return fault ? [error(at('reply'), 'mock-schema', message)] : [];
}

function lintSchemas({ tools, placeOf }: Mock): FileFinding[] {
  return tools.flatMap((tool, index) =>
    (['inputSchema', 'outputSchema'] as const).flatMap((key) => {
      const { fault } = compileSchema(tool[key]);
      const message = `The ${key} of ${tool.name} cannot be compiled, so nothing is checked against it: ${oneLine(fault ?? '')}. Correct or remove that part.`;
      return fault && placeOf ? error(placeOf('tools', index, key), 'mock-schema', message) : [];
    }),
  );
}

const RULES = [lintWhen, lintEchoes, lintAfter, lintOrder, lintOutput];

export function lintMockReplies(
  { file, mocks = {}, cases, examples }: Suite,
  tableColumns: string[] = [],
): FileFinding[] {
  const blocks = [...cases, examples].map((testCase) => testCase?.mocks ?? {});
  const tools = Object.entries(mocks).flatMap(([server, mock]) =>
    blocks.reduce((all, block) => overrideReplies(all, block[server]), mock).tools.map((tool) => ({ ...tool, server })),
  );
  const lintGroup = (group: Mocks): FileFinding[] =>
    Object.entries(group).flatMap(([server, { tools: written, placeOf }]) =>
      written.flatMap(({ name, replies }, toolIndex) => {
        const tool = tools.find((known) => known.server === server && known.name === name);
        const columns = group === examples?.mocks ? tableColumns : [];
        return replies.flatMap((item, index) => {
          const at: Subject['at'] = (...keys) => {
            const place = placeOf?.('tools', toolIndex, 'replies', index, ...keys);
            return { file: place?.file || file, line: place?.line ?? 1 };
          };
          const earlier = replies.slice(0, index);
          return tool ? RULES.flatMap((rule) => rule({ tool, item, earlier, tools, columns, at })) : [];
        });
      }),
    );
  return [...Object.values(mocks).flatMap(lintSchemas), ...[mocks, ...blocks].flatMap(lintGroup)];
}
