// The rows of the record that Claude Code keeps of a conversation.
import { statSync } from 'node:fs';
import { Failure } from '../workspace/failure.ts';
import { readJsonLines } from './json-lines.ts';

const MOST_BYTES = 200 * 1024 * 1024;

/** Other rows repeat these, as they were sent to the model. */
const CONVERSATION_ROWS = ['user', 'assistant', 'attachment'];

/** What the client writes in the user's name. */
const NOT_TYPED =
  /^\s*(<(command-|local-command-|bash-|task-notification|agent-message|system-reminder)|\[Request interrupted)/;

export interface RecordBlock {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: {
    subagent_type?: string;
    prompt?: string;
    to?: string;
    message?: unknown;
    command?: string;
    file_path?: string;
    notebook_path?: string;
    offset?: number;
    limit?: number;
    old_string?: string;
    new_string?: string;
    replace_all?: boolean;
  };
  tool_use_id?: string;
  is_error?: boolean;
  content?: string | RecordBlock[];
}

export interface RecordRow {
  type?: string;
  uuid?: string;
  timestamp?: string;
  cwd?: string;
  gitBranch?: string;
  isMeta?: boolean;
  isCompactSummary?: boolean;
  isApiErrorMessage?: boolean;
  /** The agent that the whole conversation runs as. */
  agentSetting?: string;
  origin?: { kind?: string };
  permissionDecision?: { decision?: string };
  toolDenialKind?: string;
  message?: { id?: string; model?: string; stop_reason?: string | null; content?: string | RecordBlock[] };
  toolUseResult?: {
    /** A subagent's own words, without the notice that the client wraps them in. */
    content?: string | RecordBlock[];
    status?: string;
    agentId?: string;
    resumedAgentId?: string;
    originalFile?: string | null;
    file?: { content?: string; numLines?: number; totalLines?: number; truncatedByTokenCap?: boolean };
  };
  attachment?: {
    type?: string;
    /** A notice that arrived in the middle of a turn. */
    prompt?: string | RecordBlock[];
    systemPrompt?: string[];
    /** The instruction files that were loaded. */
    files?: { content?: string }[];
  };
}

export const toBlocks = (content: RecordBlock['content']): RecordBlock[] =>
  Array.isArray(content) ? content : [{ type: 'text', text: content }];

export const readAllText = (content: RecordBlock['content']): string =>
  toBlocks(content)
    .flatMap(({ text }) => text ?? [])
    .join('\n');

export const joinText = (content: RecordBlock['content']): string =>
  toBlocks(content)
    .flatMap(({ text }) => (text && !NOT_TYPED.test(text) ? text : []))
    .join('\n')
    .trim();

/** A line that cannot be read is skipped: the last may be half written. */
export function readRows(file: string): RecordRow[] {
  if (statSync(file).size > MOST_BYTES)
    throw new Failure('usage', `${file} is over the limit of 200 MB. Give the prompt itself instead.`);
  const rows: RecordRow[] = [];
  readJsonLines<RecordRow>(file, (row) => CONVERSATION_ROWS.includes(row.type ?? '') && rows.push(row));
  return rows;
}
