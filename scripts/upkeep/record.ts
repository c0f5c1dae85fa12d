// Finds what an agent was asked in the record that Claude Code keeps of a conversation.

import { existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { decodeXML } from 'entities';
import { toolName } from '../formats/tools.ts';
import { Failure } from '../workspace/failure.ts';
import { listEntries } from '../workspace/files.ts';
import { resolveFrom } from '../workspace/paths.ts';
import { qualifyName } from '../workspace/plugin.ts';
import { listTranscriptFolders, transcriptFolder, transcriptsRoot } from '../workspace/transcripts.ts';
import type { Occasion } from './activity.ts';
import { readClaudeFile } from './hosts/claude.ts';
import { joinText, type RecordBlock, type RecordRow, readRows, toBlocks } from './rows.ts';

/** What the agent was asked, turn by turn, and its last reply. */
export interface Episode {
  prompts: string[];
  reply: string;
  /** Of the first turn, since a case replays them all. */
  occasion?: Occasion;
}

function toOccasion({ timestamp = '', cwd, gitBranch }: RecordRow, agentId?: string): Occasion | undefined {
  const start = Date.parse(timestamp);
  return cwd && start ? { start, cwd, branch: gitBranch, agentId } : undefined;
}

/** A subagent in the background answers in a notice, later. Until that comes, it has no reply. */
function findNotifiedReply(rows: RecordRow[], id?: string): string {
  const notice = rows
    .flatMap(({ type, message, attachment }) => toBlocks(type === 'user' ? message?.content : attachment?.prompt))
    .flatMap(({ text = '' }) => text.split('<task-notification>').slice(1))
    .find((text) => text.includes(`<tool-use-id>${id}</tool-use-id>`));
  return decodeXML(/<result>(.*)<\/result>/s.exec(notice ?? '')?.[1] ?? '').trim();
}

/** A subagent sees only the task that it was given, and the messages that were sent to it afterwards. */
function delegations(rows: RecordRow[], names: string[]): Episode[] {
  const blocks = rows.flatMap(({ message }) => toBlocks(message?.content));
  const latestByAgentId = new Map<string | undefined, Episode>();
  const episodes: Episode[] = [];
  for (const { id, name = '', input = {} } of blocks) {
    const isTask = toolName(name) === 'Agent' && names.includes(input.subagent_type ?? '');
    if (!isTask && name !== 'SendMessage') continue;
    const answers = (block: RecordBlock): boolean => block.tool_use_id === id;
    const result = rows.find(({ message }) => toBlocks(message?.content).some(answers))?.toolUseResult;
    const agentId = isTask ? (result?.agentId ?? id) : (result?.resumedAgentId ?? input.to);
    const asked = rows.find(({ message }) => toBlocks(message?.content).some((block) => block.id === id)) ?? {};
    const earlier = isTask ? { prompts: [], occasion: toOccasion(asked, agentId) } : latestByAgentId.get(agentId);
    const prompt = isTask ? input.prompt : input.message;
    if (!earlier || typeof prompt !== 'string') continue;
    const isAwaited = isTask && result?.status !== 'async_launched';
    const reply = isAwaited ? joinText(result?.content ?? blocks.find(answers)?.content) : findNotifiedReply(rows, id);
    const episode = { prompts: [...earlier.prompts, prompt], reply, occasion: earlier.occasion };
    latestByAgentId.set(agentId, episode);
    episodes.push(episode);
  }
  return episodes;
}

function dialogue(file: string): Episode[] {
  const { turns, cwd, branch } = readClaudeFile(file);
  const start = turns[0]?.at;
  return turns.map(({ reply }, index) => ({
    prompts: turns.slice(0, index + 1).map(({ prompt }) => prompt),
    reply,
    occasion: cwd && start ? { start, end: turns[index + 1]?.at, cwd, branch } : undefined,
  }));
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
export function readEpisodes(source: string, agent: string, plugin?: string): { file: string; episodes: Episode[] } {
  const records = recordsAt(source);
  for (const file of records) {
    // Another plugin's agent of the same name is somebody else's.
    const episodes = delegations(readRows(file), [agent, qualifyName(agent, plugin)]);
    if (episodes.length > 0) return { file, episodes };
  }
  const [file] = records;
  const episodes = file ? dialogue(file) : [];
  if (file && episodes.length > 0) return { file, episodes };
  throw new Failure(
    'usage',
    `No conversation was found at ${source}. Give a .jsonl transcript from ${transcriptsRoot()}, its session id, or the folder in which claude ran. If none was saved, give the input with --prompt.`,
  );
}
