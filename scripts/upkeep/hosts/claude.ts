// Claude Code keeps a conversation in one file, and each of its subagents in a folder beside that.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { toolName } from '../../formats/tools.ts';
import { listEntries, listFiles } from '../../workspace/files.ts';
import { readObject } from '../../workspace/records.ts';
import { listTranscriptFolders } from '../../workspace/transcripts.ts';
import { readJsonLines } from '../json-lines.ts';
import { joinText, type RecordRow, readAllText, toBlocks } from '../rows.ts';
import {
  addNestedCalls,
  type ObservedCall,
  type RecordedConversation,
  type RecordedTurn,
  type RecordFiles,
  type RecordReader,
  TurnBuilder,
} from './conversation.ts';

const COMMAND =
  /^\s*(?:<command-message>.*?<\/command-message>\s*)?<command-name>(.*?)<\/command-name>(?:.*?<command-args>(.*)<\/command-args>)?/s;
const SKILL = /^Base directory for this skill: (.+)\n/m;
const FOLLOW_UP = /^The coordinator sent a message[^\n]*\n(.*?)(?:\n\nAddress this before[^\n]*)?$/s;

class ClaudeRecord extends TurnBuilder {
  cwd = '';
  branch?: string;
  /** By the id of each call, which is what a subagent's record names. */
  readonly ids = new Map<ObservedCall, string>();
  /** A typed command is a turn only if it reaches the model. */
  private command?: { prompt: string; row: RecordRow };
  private systemPrompt?: string;

  constructor(private agent?: string) {
    super();
  }

  read(row: RecordRow): void {
    if (!this.cwd && typeof row.cwd === 'string') {
      this.cwd = row.cwd;
      this.branch = row.gitBranch;
    }
    this.agent ??= row.agentSetting;
    if (row.type === 'user') this.readUser(row);
    if (row.type === 'assistant') this.readAssistant(row);
    const { type, files = [], systemPrompt } = row.attachment ?? {};
    if (type === 'prompt_snapshot') this.systemPrompt ??= systemPrompt?.join('\n');
    if (type === 'instructions')
      for (const { content = '' } of files) this.load({ kind: 'instructions', text: content });
  }

  finish(): RecordedTurn[] {
    if (this.agent) this.turns[0]?.loaded.push({ kind: 'agent', name: this.agent, text: this.systemPrompt });
    return this.turns;
  }

  private startCommand(): void {
    if (this.command) this.ask(this.command.prompt, this.command.row.timestamp, this.command.row.uuid);
    this.command = undefined;
  }

  private readUser(row: RecordRow): void {
    const content = row.message?.content;
    for (const { tool_use_id: id, content: result, is_error: failed } of toBlocks(content)) {
      if (!id) continue;
      const output = readAllText(result);
      const isRefused = row.permissionDecision?.decision === 'reject' || row.toolDenialKind !== undefined;
      const denied = isRefused || /^<tool_use_error>(InputValidationError|Error: No such tool)/.test(output);
      this.answer(id, output, { denied, succeeded: !failed });
    }
    const text = readAllText(content);
    const [, folder] = (row.isMeta && SKILL.exec(text)) || [];
    // A skill that a subagent starts with is written as a command too, which nobody typed.
    const [, command, args = ''] = (!row.isMeta && COMMAND.exec(text)) || [];
    const followUp = row.origin?.kind === 'coordinator' ? (FOLLOW_UP.exec(text)?.[1] ?? text) : '';
    const prompt = followUp || (row.isMeta || row.isCompactSummary ? '' : joinText(content));
    if (folder) {
      this.startCommand();
      this.load({ kind: 'skill', name: basename(folder), text });
    } else if (command) this.command = { prompt: `${command} ${args}`.trim(), row };
    else if (prompt) {
      this.command = undefined;
      this.ask(prompt, row.timestamp, row.uuid);
    } else if (text.startsWith('<local-command-std')) this.command = undefined;
    else if (text.startsWith('[Request interrupted')) this.breakOff();
  }

  private readAssistant({ message = {}, isApiErrorMessage }: RecordRow): void {
    if (isApiErrorMessage) this.breakOff();
    // The client writes its own messages as the model's, under this name.
    if (isApiErrorMessage || message.model === '<synthetic>') return;
    this.startCommand();
    const isLast = !['tool_use', 'max_tokens'].includes(message.stop_reason ?? '');
    for (const { type, text = '', id = '', name = '', input } of toBlocks(message.content)) {
      if (type === 'text') this.say(text, { isLast, messageId: message.id });
      if (type !== 'tool_use') continue;
      for (const call of this.call(id, [{ name: toolName(name), input }])) this.ids.set(call, id);
    }
  }
}

export function readClaudeFile(file: string, agent?: string): RecordedConversation & Pick<ClaudeRecord, 'ids'> {
  const record = new ClaudeRecord(agent);
  readJsonLines<RecordRow>(
    file,
    (row) => record.read(row),
    () => record.noteDamage(),
  );
  const { cwd, branch, damagedLines, ids } = record;
  return { host: 'claude', id: basename(file, '.jsonl'), file, cwd, branch, turns: record.finish(), damagedLines, ids };
}

function read({ main, others }: RecordFiles): RecordedConversation[] {
  const hasMain = existsSync(main);
  const subagents = others.map((file) => {
    const { agentType, toolUseId, spawnDepth } = readObject(file.replace(/\.jsonl$/, '.meta.json'));
    const conversation = readClaudeFile(file, typeof agentType === 'string' ? agentType : undefined);
    const parent = { agentId: conversation.id.replace(/^agent-/, ''), file: hasMain ? main : undefined };
    return { ...conversation, parent, toolUseId, depth: Number(spawnDepth) || 1 };
  });
  const all = [...subagents.toSorted((a, b) => b.depth - a.depth), ...(hasMain ? [readClaudeFile(main)] : [])];
  for (const conversation of all)
    addNestedCalls(conversation, (call) => {
      const started = subagents.find(({ toolUseId }) => toolUseId && toolUseId === conversation.ids.get(call));
      if (started) return started.turns.slice(0, 1);
      // A message resumes a subagent, and a skill may run in one.
      const isForked = call.name === 'Skill' && call.succeeded && !call.output.startsWith('Launching skill');
      return ['Agent', 'SendMessage', 'Workflow'].includes(call.name) || isForked ? 'unknown' : undefined;
    });
  return all;
}

/** `agentspawn run` leaves a subagent's record with no parent's beside it. */
function list(): RecordFiles[] {
  return listTranscriptFolders().flatMap((folder) => {
    const names = new Set(listEntries(folder).map(({ name }) => name));
    return [...new Set([...names].map((name) => basename(name, '.jsonl')))].flatMap((session) => {
      const paths = names.has(session) ? listFiles(folder, `${session}/subagents`) : [];
      const others = paths.filter((path) => path.endsWith('.jsonl')).map((path) => join(folder, path));
      return names.has(`${session}.jsonl`) || others.length > 0
        ? { main: join(folder, `${session}.jsonl`), others }
        : [];
    });
  });
}

export const claudeRecords: RecordReader = { list, read };
