import { join } from 'node:path';
import { type Document, isNode, isPair, LineCounter, parseDocument, visit } from 'yaml';
import { type Agent, MOCKS } from '../workspace/agent.ts';
import { errorMessage } from '../workspace/failure.ts';
import { listFiles } from '../workspace/files.ts';
import { readDocument } from './document.ts';
import { error, type FileFinding, type Loaded } from './finding.ts';
import type { JsonSchema } from './json-schema.ts';
import { checkKeys } from './schema.ts';
import schema from './schemas/mock.json';
import type { Keys } from './yaml.ts';

export { MOCKS };

export interface MockReply {
  /** Any part of the call's input, or some of its fields. Without it, every call matches. */
  when?: string | Record<string, unknown>;
  /** The tools that must have answered a call in this trial. */
  after?: string | string[];
  /** It answers only the trial's first match. */
  once?: boolean;
  reply: string;
  /** For a row: the reply as written, and the row's values by placeholder, so that no value is read as an echo. */
  template?: { text: string; values: Record<string, string> };
  /** The call fails, with the reply as its message. */
  error?: boolean;
}

/** A tool as its server lists it, with what it answers. */
export interface MockTool {
  name: string;
  title?: string;
  description?: string;
  inputSchema?: JsonSchema;
  outputSchema?: JsonSchema;
  /** What the server lists beyond the protocol's keys. */
  extra?: object;
  replies: MockReply[];
}

export interface Mock {
  /** What the server tells a model about itself. */
  instructions?: string;
  tools: MockTool[];
  /** A function, so that it is in no hash. */
  placeOf?: Keys['placeOf'];
}

/** By the server's name. */
export type Mocks = Record<string, Mock>;

/** The keys that a tool may have in a mock. */
export const TOOL_KEYS = Object.keys(schema.properties.tools.items.properties);

export function listAwaited({ after = [] }: MockReply): string[] {
  return [after].flat();
}

/** The name under which a model calls the tool. */
export function nameOnHost(server: string, tool: string): string {
  return `mcp__${server}__${tool.replace(/[^\w-]/g, '_')}`;
}

/** Whether `name`, in a mock of `home`, means this tool. A bare name means another server's only if `home` lacks it. */
export function meansTool(
  name: string,
  home: { server: string; mock: Mock },
  other: { server: string; tool: string },
): boolean {
  if (name !== other.tool) return name.replace(/[^\w-]/g, '_') === nameOnHost(other.server, other.tool);
  return other.server === home.server || home.mock.tools.every((tool) => tool.name !== name);
}

export function isServerName(name: string): boolean {
  return /^[\w-]{1,64}$/.test(name);
}

export function locateMock(agent: Agent, server: string): string {
  return join(agent.dir, MOCKS, `${server}.yaml`);
}

/** `when: 007` and `reply: 1.10` mean what was typed, and not a number. */
function keepAsTyped(document: Document): void {
  visit(document, {
    Scalar(position, scalar, ancestors) {
      if (position === 'key' || !scalar.source) return;
      const path = ancestors
        .filter(isPair)
        .map((pair) => pair.key)
        .join('.');
      const isText = position === 'value' && ['tools.replies.when', 'tools.replies.reply'].includes(path);
      const isField = path.startsWith('tools.replies.when.') && typeof scalar.value === 'number';
      if (isText || isField) scalar.value = scalar.source;
    },
  });
}

function parseKeys(file: string, text: string, linesAbove: number): Loaded<Keys> {
  const lines = new LineCounter();
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false, stringKeys: true, merge: true });
  const placeAt = (offset = 0): ReturnType<Keys['placeOf']> => ({
    file,
    line: linesAbove + Math.max(1, lines.linePos(Math.min(offset, text.trimEnd().length)).line),
  });
  const refuse = (why: string, offset?: number): Loaded<Keys> => ({
    findings: [error(placeAt(offset), 'yaml', `Invalid YAML: ${why}. Check the indentation, and quote the value.`)],
  });
  const [fault] = document.errors;
  if (fault) return refuse(fault.message, fault.pos[0]);
  const placeOf: Keys['placeOf'] = (...path) => {
    const node = document.getIn(path, true);
    return isNode(node) || path.length === 0
      ? placeAt(isNode(node) ? node.range?.[0] : 0)
      : placeOf(...path.slice(0, -1));
  };
  try {
    keepAsTyped(document);
    // An alias may lead in a circle, which no JSON can hold.
    return { value: { data: JSON.parse(JSON.stringify(document.toJS() ?? {})), placeOf }, findings: [] };
  } catch (cause) {
    return refuse(errorMessage(cause));
  }
}

function findUnreachable(tools: MockTool[], { placeOf }: Keys): FileFinding[] {
  return tools.flatMap(({ name, replies }, index) => {
    if (tools.findIndex((tool) => tool.name === name) < index)
      return error(placeOf('tools', index), 'duplicate-id', `There is already a tool "${name}". Merge the two.`);
    const next = replies.findIndex(({ when, after, once }) => when === undefined && !after && !once) + 1;
    const message = 'The reply above has no `when`, so it answers every call and this one none. Move this one up.';
    return next > 0 && next < replies.length ? error(placeOf('tools', index, 'replies', next), 'mock', message) : [];
  });
}

/** A reply that is written as a YAML list or map is given as JSON. */
function toReply({ reply, ...rest }: MockReply): MockReply {
  return { ...rest, reply: typeof reply === 'string' ? reply : JSON.stringify(reply) };
}

/** Reads a mock's file, or a `mock=` block that has `linesAbove` lines of the suite before it. */
export function parseMock(file: string, text: string, linesAbove = 0): Loaded<Mock> {
  const { value: keys, findings } = parseKeys(file, text, linesAbove);
  if (!keys) return { findings };
  const faults = checkKeys(schema, keys);
  if (faults.length > 0) return { findings: faults };
  const written = keys.data as unknown as Mock;
  const tools = written.tools.map((tool) => ({ ...tool, replies: (tool.replies ?? []).map(toReply) }));
  return { value: { ...written, tools, placeOf: keys.placeOf }, findings: findUnreachable(tools, keys) };
}

export function readMocks(agent: Agent): Required<Loaded<Mocks>> {
  const findings: FileFinding[] = [];
  const entries = listFiles(agent.dir, MOCKS).flatMap((path): [string, Mock][] => {
    if (!/\.ya?ml$/i.test(path)) return [];
    const file = join(agent.dir, path);
    const server = path.slice(MOCKS.length + 1, -'.yaml'.length);
    if (!isServerName(server) || !path.endsWith('.yaml')) {
      const message = `A mock is found by its server's name. Rename this one to ${MOCKS}/SERVER.yaml.`;
      findings.push(error({ file, line: 1 }, 'mock', message));
      return [];
    }
    const { value: text, findings: unreadable } = readDocument(file);
    const mock: Loaded<Mock> = text === undefined ? { findings: unreadable } : parseMock(file, text);
    findings.push(...mock.findings);
    return mock.value ? [[server, mock.value]] : [];
  });
  return { value: Object.fromEntries(entries), findings };
}

/** A case's replies are tried before the file's. */
export function overrideReplies(mock: Mock, override?: Mock): Mock {
  const tools = mock.tools.map((tool) => {
    const own = override?.tools.find(({ name }) => name === tool.name)?.replies ?? [];
    return { ...tool, replies: [...own, ...tool.replies] };
  });
  return { ...mock, tools };
}

export function mapReplies(mocks: Mocks, change: (reply: MockReply) => MockReply): Mocks {
  const changeTool = (tool: MockTool): MockTool => ({ ...tool, replies: tool.replies.map(change) });
  return Object.fromEntries(
    Object.entries(mocks).map(([server, { placeOf: _, ...mock }]) => [
      server,
      { ...mock, tools: mock.tools.map(changeTool) },
    ]),
  );
}

/** Every string in a value. */
export function listStrings(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(listStrings) : [];
}

export function listReplyTexts(mocks: Mocks = {}): string[] {
  const replies = Object.values(mocks).flatMap(({ tools }) => tools.flatMap((tool) => tool.replies));
  return replies.flatMap(({ when = '', reply }) => [...listStrings(when), reply]);
}
