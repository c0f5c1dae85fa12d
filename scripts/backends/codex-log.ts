// `codex exec --json` shows only the calls that ran. Its telemetry has every call that the model made: one that Codex
// refused, one that the sandbox blocked, one to an unknown tool, and one from a script of the `exec` tool.
import { parseObject } from '../workspace/records.ts';

/** Prints, on stderr, the telemetry events that concern a call. */
export const CALL_LOG = 'codex_otel[{call_id}]=info';

export interface LoggedCall {
  id: string;
  tool: string;
  /** JSON, or the text of a patch or a script. */
  arguments: string;
  output: string;
  /** False when Codex did not carry it out. A command that ran and failed is a success. */
  success: boolean;
}

const EVENT = /^\S+ +INFO .*?\bcodex_otel\S*: (?:.*? )??event\.name="([\w.]+)"/;
const LAST_FIELDS = /(?: mcp_server=\S* mcp_server_origin=\S*)? event\.timestamp=\S+ conversation\.id=(\S+)/g;

function readField(text: string, name: string): string | undefined {
  return new RegExp(` ${name}="?([^\\s"]+)`).exec(text)?.[1];
}

function readTool(text: string): string {
  const name = readField(text, 'tool_name') ?? '';
  const namespace = readField(text, 'tool_namespace') ?? 'functions';
  return namespace === 'functions' ? name : `${namespace}__${name}`;
}

function isWhole(args: string): boolean {
  return /\n\*\*\* End Patch\s*$/.test(args) || (args.trimEnd().endsWith('}') && parseObject(args) !== undefined);
}

/** Codex does not quote these fields, so the arguments end at the first field that leaves them whole. */
function parseResult(record: string): LoggedCall {
  const start = record.indexOf(' arguments=');
  const rest = record.slice(start + ' arguments='.length);
  const ends = [...rest.matchAll(/ (?:output|duration_ms)=/g)].map(({ index }) => index);
  const end = ends.find((index) => isWhole(rest.slice(0, index))) ?? ends[0] ?? rest.length;
  const fields = record.slice(0, start) + rest.slice(end);
  return {
    id: readField(fields, 'call_id') ?? '',
    tool: readTool(record.slice(0, start)),
    arguments: rest.slice(0, end),
    output: / output=(.*)/s.exec(fields)?.[1] ?? '',
    success: readField(fields, 'success') !== 'false',
  };
}

export class CodexLog {
  /** The tool of each call that Codex has received and not yet answered, by id. */
  readonly pending = new Map<string, string>();
  /** What else it printed, which holds nothing of the conversation's calls. */
  readonly otherLines: string[] = [];
  private record: string[] = [];
  private conversation?: string;

  /** A result spans lines, and is given at its last. */
  read(line: string): LoggedCall | undefined {
    if (this.record.length === 0 && !this.beginsResult(line)) return undefined;
    const last = [...line.matchAll(LAST_FIELDS)].at(-1);
    // A command may print the log of another conversation.
    if (!last || last[1] !== (this.conversation ?? last[1])) {
      this.record.push(line);
      return undefined;
    }
    const call = parseResult([...this.record.splice(0), line.slice(0, last.index)].join('\n'));
    this.pending.delete(call.id);
    return call;
  }

  private beginsResult(line: string): boolean {
    const [, event] = EVENT.exec(line) ?? [];
    if (event === 'codex.tool_result' && line.includes(' arguments=')) return true;
    if (event === 'codex.tool_call_received') {
      this.conversation = readField(line, 'conversation.id');
      this.pending.set(readField(line, 'call_id') ?? '', readTool(line));
    }
    if (!event && !line.includes(' codex_core::tools::')) this.otherLines.push(line);
    return false;
  }
}
