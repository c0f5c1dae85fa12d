import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../workspace/agent.ts';
import { errorMessage } from '../workspace/failure.ts';
import { listEntries, readText } from '../workspace/files.ts';
import { AGENTS_FOLDER } from '../workspace/paths.ts';
import { readProgress } from '../workspace/phase.ts';
import { storePath, writeToStore } from '../workspace/store.ts';
import { clip, oneLine } from '../workspace/text.ts';
import { probablyUnfinished } from './unfinished.ts';

/** Leaves room, within 2 KB, for the JSON around it and for a line about updates. */
const MOST_BYTES = 1650;
const MOST_BUILDS = 4;
const CONVERSATIONS_KEPT = 10;

export const KEEP_IN_SUMMARY = `Keep, for each agent under construction: its name and phase, the user's answers and examples that are not yet in its notes, \
decisions with their reasons, failed cases and the fixes tried, and how many rounds of validation have run. \
Do not say that a brief is approved or an agent has passed: \`agentspawn status\` knows.`;

function describe(agent: Agent): string[] {
  try {
    const { phase, next } = readProgress(agent);
    return phase === 'delivered' ? [] : [`- ${agent.name} (${phase}): ${next}`];
  } catch (error) {
    return [`- ${agent.name}: ${errorMessage(error)}`];
  }
}

function builds(workspace: string): string[] {
  const agents = probablyUnfinished(workspace);
  const lines = agents.slice(0, MOST_BUILDS).flatMap(describe);
  const rest =
    agents.length > MOST_BUILDS ? [`- \`agentspawn status\` lists ${agents.length - MOST_BUILDS} more.`] : [];
  return lines.length + rest.length > 0 ? ['Unfinished builds, with the next step of each:', ...lines, ...rest] : [];
}

function lessons(workspace: string): string[] {
  const text = readText(join(workspace, AGENTS_FOLDER, 'MEMORY.md')) ?? '';
  const items = text.match(/^ {0,3}([-*+]|\d+\.) .*(\n +\S.*)*/gm) ?? text.match(/^[^#\s].*/gm) ?? [];
  return items.length > 0 ? [`Lessons in ${AGENTS_FOLDER}/MEMORY.md, newest first:`, ...items.reverse()] : [];
}

/** What a new or compacted conversation needs in order to go on. */
export function recall(workspace: string, preface: string[]): string {
  const lines = [...builds(workspace), ...lessons(workspace)];
  const kept: string[] = [];
  let bytes = 0;
  for (const line of lines.length > 0 ? [...preface, ...lines] : []) {
    const short = clip(oneLine(line), 280);
    bytes += Buffer.byteLength(JSON.stringify(short));
    if (bytes > MOST_BYTES) break;
    kept.push(short);
  }
  return kept.join('\n');
}

/** A record only grows, so the latest copy of a conversation holds the earlier ones. */
export function saveConversation(workspace: string, session: string, record: string): void {
  writeToStore(workspace, `conversations/${encodeURIComponent(session)}.jsonl`, readFileSync(record));
  const copies = listEntries(storePath(workspace, 'conversations'))
    .filter(({ name }) => name.endsWith('.jsonl'))
    .map(({ name }) => storePath(workspace, 'conversations', name))
    .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  for (const old of copies.slice(CONVERSATIONS_KEPT)) rmSync(old, { force: true });
}
