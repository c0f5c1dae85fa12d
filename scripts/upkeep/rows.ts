// The rows of the record that Claude Code keeps of a conversation.
import { statSync } from 'node:fs';
import { Failure } from '../workspace/failure.ts';
import { readText } from '../workspace/files.ts';
import { parseObject } from '../workspace/records.ts';

const MOST_BYTES = 200 * 1024 * 1024;

/** Other rows repeat these, as they were sent to the model. */
const CONVERSATION_ROWS = ['user', 'assistant', 'attachment'];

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
  timestamp?: string;
  cwd?: string;
  gitBranch?: string;
  isMeta?: boolean;
  isCompactSummary?: boolean;
  message?: { content?: string | RecordBlock[] };
  toolUseResult?: {
    /** A subagent's own words, without the notice that the client wraps them in. */
    content?: string | RecordBlock[];
    status?: string;
    agentId?: string;
    resumedAgentId?: string;
    originalFile?: string | null;
    file?: { content?: string; numLines?: number; totalLines?: number; truncatedByTokenCap?: boolean };
  };
  /** A notice that arrived in the middle of a turn. */
  attachment?: { prompt?: string | RecordBlock[] };
}

export const toBlocks = (content: RecordBlock['content']): RecordBlock[] =>
  Array.isArray(content) ? content : [{ type: 'text', text: content }];

/** A line that cannot be read is skipped: the last may be half written. */
export function readRows(file: string): RecordRow[] {
  if (statSync(file).size > MOST_BYTES)
    throw new Failure('usage', `${file} is over the limit of 200 MB. Give the prompt itself instead.`);
  const rows = (readText(file) ?? '').split('\n').map((line): RecordRow => parseObject(line) ?? {});
  return rows.filter(({ type = '' }) => CONVERSATION_ROWS.includes(type));
}
