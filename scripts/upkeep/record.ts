// Reads the record that Claude Code keeps of a conversation.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { decodeXML } from 'entities';
import { toolName } from '../formats/tools.ts';
import { Failure } from '../workspace/failure.ts';
import { listEntries, readText } from '../workspace/files.ts';
import { resolveFrom } from '../workspace/paths.ts';
import { parseObject } from '../workspace/records.ts';
import { listTranscriptFolders, transcriptFolder, transcriptsRoot } from '../workspace/transcripts.ts';

const MOST_BYTES = 200 * 1024 * 1024;

/** Other rows repeat these, as they were sent to the model. */
const CONVERSATION_ROWS = ['user', 'assistant', 'attachment'];

/** What the client writes in the user's name. */
const NOT_TYPED =
  /^\s*(<(command-|local-command-|bash-|task-notification|agent-message|system-reminder)|\[Request interrupted)/;

interface Block {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: { subagent_type?: string; prompt?: string; to?: string; message?: unknown };
  tool_use_id?: string;
  content?: string | Block[];
}

interface Row {
  type?: string;
  isMeta?: boolean;
  isCompactSummary?: boolean;
  message?: { content?: string | Block[] };
  /** A subagent's own words, without the notice that the client wraps them in. */
  toolUseResult?: { content?: string | Block[]; status?: string; agentId?: string; resumedAgentId?: string };
  /** A notice that arrived in the middle of a turn. */
  attachment?: { prompt?: string | Block[] };
}

/** What the agent was asked, turn by turn, and its last reply. */
export interface Episode {
  prompts: string[];
  reply: string;
}

const toBlocks = (content: Block['content']): Block[] =>
  Array.isArray(content) ? content : [{ type: 'text', text: content }];

const joinText = (content: Block['content']): string =>
  toBlocks(content)
    .flatMap(({ text }) => (text && !NOT_TYPED.test(text) ? text : []))
    .join('\n')
    .trim();

/** A subagent in the background answers in a notice, later. Until that comes, it has no reply. */
function findNotifiedReply(rows: Row[], id?: string): string {
  const notice = rows
    .flatMap(({ type, message, attachment }) => toBlocks(type === 'user' ? message?.content : attachment?.prompt))
    .flatMap(({ text = '' }) => text.split('<task-notification>').slice(1))
    .find((text) => text.includes(`<tool-use-id>${id}</tool-use-id>`));
  return decodeXML(/<result>(.*)<\/result>/s.exec(notice ?? '')?.[1] ?? '').trim();
}

/** A subagent sees only the task that it was given, and the messages that were sent to it afterwards. */
function delegations(rows: Row[], agent: string): Episode[] {
  const blocks = rows.flatMap(({ message }) => toBlocks(message?.content));
  const promptsByAgentId = new Map<string | undefined, string[]>();
  const episodes: Episode[] = [];
  for (const { id, name = '', input = {} } of blocks) {
    const isTask = toolName(name) === 'Agent' && input.subagent_type === agent;
    if (!isTask && name !== 'SendMessage') continue;
    const answers = (block: Block): boolean => block.tool_use_id === id;
    const result = rows.find(({ message }) => toBlocks(message?.content).some(answers))?.toolUseResult;
    const agentId = isTask ? (result?.agentId ?? id) : (result?.resumedAgentId ?? input.to);
    const [earlier, prompt] = isTask ? [[], input.prompt] : [promptsByAgentId.get(agentId), input.message];
    if (!earlier || typeof prompt !== 'string') continue;
    const prompts = [...earlier, prompt];
    promptsByAgentId.set(agentId, prompts);
    const isAwaited = isTask && result?.status !== 'async_launched';
    const reply = isAwaited ? joinText(result?.content ?? blocks.find(answers)?.content) : findNotifiedReply(rows, id);
    episodes.push({ prompts, reply });
  }
  return episodes;
}

function dialogue(rows: Row[]): Episode[] {
  const episodes: Episode[] = [];
  for (const { type, isMeta, isCompactSummary, message } of rows) {
    const text = isMeta || isCompactSummary ? '' : joinText(message?.content);
    const last = episodes.at(-1);
    if (text && type === 'user') episodes.push({ prompts: [...(last?.prompts ?? []), text], reply: '' });
    if (text && type === 'assistant' && last) last.reply = text;
  }
  return episodes;
}

/** A line that cannot be read is skipped: the last may be half written. */
function readRows(file: string): Row[] {
  if (statSync(file).size > MOST_BYTES)
    throw new Failure('usage', `${file} is over the limit of 200 MB. Give the prompt itself instead.`);
  const rows = (readText(file) ?? '').split('\n').map((line): Row => parseObject(line) ?? {});
  return rows.filter(({ type = '' }) => CONVERSATION_ROWS.includes(type));
}

/** Newest first. */
function recordsAt(source: string): string[] {
  const path = resolveFrom(process.cwd(), source);
  if (!existsSync(path))
    return listTranscriptFolders()
      .map((folder) => join(folder, `${source}.jsonl`))
      .filter(existsSync);
  if (!statSync(path).isDirectory()) return [path];
  const folder = transcriptFolder(realpathSync(path));
  const files = listEntries(folder)
    .filter(({ name }) => name.endsWith('.jsonl'))
    .map(({ name }) => join(folder, name));
  return files.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
}

/** `source` is a record, a session id, or a folder: then the newest conversation there that called the agent, or else the newest. */
export function readEpisodes(source: string, agent: string): { file: string; episodes: Episode[] } {
  const records = recordsAt(source);
  for (const file of records) {
    const episodes = delegations(readRows(file), agent);
    if (episodes.length > 0) return { file, episodes };
  }
  const [file] = records;
  const episodes = file ? dialogue(readRows(file)) : [];
  if (file && episodes.length > 0) return { file, episodes };
  throw new Failure(
    'usage',
    `No conversation was found at ${source}. Give a .jsonl transcript from ${transcriptsRoot()}, its session id, or the folder in which claude ran. If none was saved, give the input with --prompt.`,
  );
}
