// Gemini keeps a project's conversations in one folder, and writes a message again each time that it changes.
import { basename, dirname, join } from 'node:path';
import { fromGeminiTool } from '../../formats/gemini-tools.ts';
import { listEntries, listFiles, readText } from '../../workspace/files.ts';
import { hostFolder } from '../../workspace/hosts.ts';
import { readJsonLines } from '../json-lines.ts';
import {
  addNestedCalls,
  type ObservedCall,
  type RecordedConversation,
  type RecordFiles,
  type RecordReader,
  TurnBuilder,
} from './conversation.ts';

/** What Gemini writes in the user's name. */
const NOT_TYPED = /^\s*<(session_context|loaded_context|hook_context|state_snapshot)>/;
const CONTEXT_FILE = /^--- Context from: ([^\n]+) ---\n(.*?)\n--- End of Context from: \1 ---$/gms;
const REFUSED = /^Tool "[^"]*" not found|denied by policy|^Path not in workspace|^params/i;

interface GeminiCall {
  id: string;
  name: string;
  args?: { name?: string; agent_name?: string; result?: unknown };
  status?: string;
  agentId?: string;
  result?: { functionResponse?: { response?: { output?: string; error?: string } } }[];
}

interface Message {
  id?: string;
  type?: string;
  timestamp?: string;
  content?: string | { text?: string }[];
  toolCalls?: GeminiCall[];
}

class GeminiRecord extends TurnBuilder {
  /** By the call that started it, a subagent's id and name. */
  readonly started = new Map<ObservedCall, { id?: string; name?: string }>();

  read({ id, type, timestamp, content = '', toolCalls = [] }: Message): void {
    const texts = typeof content === 'string' ? [content] : content.flatMap(({ text }) => text ?? []);
    if (type === 'error') this.breakOff();
    if (type === 'gemini') {
      this.say(texts.join(''));
      for (const call of toolCalls) this.readCall(call);
    }
    if (type !== 'user') return;
    for (const context of texts.filter((text) => NOT_TYPED.test(text)))
      for (const [, , text] of context.matchAll(CONTEXT_FILE)) this.load({ kind: 'instructions', text });
    const prompt = texts.filter((text) => !NOT_TYPED.test(text)).join('\n');
    if (prompt.trim()) this.ask(prompt, timestamp, id);
  }

  private readCall({ id, name, args = {}, status, agentId, result = [] }: GeminiCall): void {
    // This is how a subagent answers.
    if (name === 'complete_task') {
      const { result: reply = args } = args;
      this.say(typeof reply === 'string' ? reply : JSON.stringify(reply), { isLast: status === 'success' });
      return;
    }
    for (const call of this.call(id, [{ name: fromGeminiTool(name), input: args }]))
      if (name === 'invoke_agent') this.started.set(call, { id: agentId, name: args.agent_name });
    const { error = '', output = error } = result[0]?.functionResponse?.response ?? {};
    const succeeded = status === 'success' || (status === 'error' ? false : undefined);
    this.answer(id, output, { denied: status === 'cancelled' || REFUSED.test(error), succeeded });
    if (name === 'activate_skill' && succeeded) this.load({ kind: 'skill', name: args.name, text: output });
  }
}

/** Messages that the user took back still count, since the agent did say and do those things. */
function readFile(file: string, cwd: string): RecordedConversation & Pick<GeminiRecord, 'started'> {
  const messages = new Map<string | symbol, Message | undefined>();
  readJsonLines<Message>(
    file,
    (row) => row.id && row.type && messages.set(row.id, row),
    () => messages.set(Symbol(), undefined),
  );
  const record = new GeminiRecord();
  for (const message of messages.values()) {
    try {
      if (message) record.read(message);
      else record.noteDamage();
    } catch {
      record.noteDamage();
    }
  }
  const { turns, damagedLines, started } = record;
  return { host: 'gemini', id: basename(file, '.jsonl'), file, cwd, turns, damagedLines, started };
}

function read({ main, others }: RecordFiles): RecordedConversation[] {
  const cwd = readText(join(dirname(main), '../.project_root'))?.trim() ?? '';
  const conversation = readFile(main, cwd);
  const subagents = others.map((file) => {
    const subagent = readFile(file, cwd);
    // Only the parent's record has the name, and neither has the prompt.
    const name = [...conversation.started.values()].find(({ id }) => id === subagent.id)?.name;
    if (name) subagent.turns[0]?.loaded.push({ kind: 'agent', name });
    return { ...subagent, parent: { agentId: subagent.id } };
  });
  const all = [...subagents, conversation];
  for (const caller of all)
    addNestedCalls(caller, (call) => {
      const started = caller.started.get(call);
      return started && (subagents.find(({ id }) => id === started.id)?.turns ?? 'unknown');
    });
  return all;
}

function list(): RecordFiles[] {
  const root = join(hostFolder('gemini'), 'tmp');
  return listEntries(root).flatMap(({ name }) => {
    const folder = join(root, name, 'chats');
    const paths = listFiles(folder).filter((path) => path.endsWith('.jsonl'));
    const nested = paths.filter((path) => path.includes('/'));
    // A file's name ends in the start of its session's id, which names the folder of its subagents.
    return paths.flatMap((path) => {
      const [, session] = /^session-[^/]*-(\w+)\.jsonl$/.exec(path) ?? [];
      if (!session) return [];
      const others = nested.filter((other) => other.startsWith(session)).map((other) => join(folder, other));
      return { main: join(folder, path), others };
    });
  });
}

export const geminiRecords: RecordReader = { list, read };
