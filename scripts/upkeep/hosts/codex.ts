// Codex keeps each conversation in a file of its own, a subagent's too.
import { basename, join } from 'node:path';
import { CodexCalls } from '../../backends/codex-calls.ts';
import { listFiles } from '../../workspace/files.ts';
import { hostFolder } from '../../workspace/hosts.ts';
import { readJsonLines } from '../json-lines.ts';
import {
  addNestedCalls,
  type RecordedConversation,
  type RecordFiles,
  type RecordReader,
  TurnBuilder,
} from './conversation.ts';

const INSTRUCTIONS = /^# AGENTS\.md instructions[^\n]*\s*<INSTRUCTIONS>(.*)<\/INSTRUCTIONS>/s;
const SKILL = /^<skill>\s*<name>(.*?)<\/name>/;
const SKILL_FILE = /skills\/([\w-]+)(?![\w-]).*SKILL\.md/s;
/** What Codex writes in the user's name. */
const NOT_TYPED = /^<(environment_context|subagent_notification|turn_aborted|user_shell_command|user_instructions)>/;
const REFUSED = /^(unsupported call|failed to parse function arguments|(\w+ )*(rejected|failed: .*Rejected))/;
/** These make calls that the record does not show. */
const HIDING_TOOLS = /^(exec|(\w+__)?(spawn_agent|send_input|followup_task))$/;

interface Part {
  text?: string;
}

interface Payload {
  type?: string;
  id?: string;
  cwd?: string;
  git?: { branch?: string };
  agent_role?: string;
  parent_thread_id?: string;
  role?: string;
  content?: Part[];
  name?: string;
  namespace?: string;
  call_id?: string;
  arguments?: string;
  input?: string;
  action?: object;
  output?: string | Part[];
  error?: unknown;
  internal_chat_message_metadata_passthrough?: { content_item_kinds?: string[] };
}

interface Row {
  type?: string;
  timestamp?: string;
  payload?: Payload;
}

const joinParts = (parts: Part[] = []): string => parts.flatMap(({ text }) => text ?? []).join('\n');

class CodexRecord extends TurnBuilder {
  meta?: Payload;
  /** An agent's prompt is among these, also when `agentspawn run` gave it. */
  readonly developerTexts: string[] = [];
  private translator = new CodexCalls('/');

  read({ type, timestamp, payload = {} }: Row): void {
    if (type === 'session_meta' && !this.meta) {
      this.translator = new CodexCalls(payload.cwd ?? '/');
      this.meta = payload;
    }
    if (type === 'event_msg') this.readEvent(payload);
    if (type !== 'response_item') return;
    if (payload.type === 'message') this.readMessage(payload, timestamp);
    else if (payload.type?.endsWith('_call')) this.readCall(payload);
    else if (payload.type?.endsWith('_call_output')) this.readOutput(payload);
  }

  private readEvent({ type, error }: Payload): void {
    const turn = this.turns.at(-1);
    if (type === 'task_complete' && turn) turn.isFinished = turn.reply !== '' && !error;
  }

  private readMessage(payload: Payload, timestamp?: string): void {
    const { role, id, content = [], internal_chat_message_metadata_passthrough: more } = payload;
    if (role === 'assistant') this.say(joinParts(content), { isLast: false });
    if (role === 'developer' && this.turns.length === 0) this.developerTexts.push(joinParts(content));
    if (role !== 'user') return;
    const typed = content.filter(({ text = '' }, index) => {
      const [, instructions] = INSTRUCTIONS.exec(text) ?? [];
      const [, skill] = SKILL.exec(text) ?? [];
      for (const part of instructions?.split('--- project-doc ---') ?? [])
        this.load({ kind: 'instructions', text: part });
      if (skill) this.load({ kind: 'skill', name: skill, text });
      const kind = more?.content_item_kinds?.[index] ?? 'unknown';
      return kind === 'unknown' ? !instructions && !skill && !NOT_TYPED.test(text) : kind.startsWith('user.');
    });
    if (typed.length > 0) this.ask(joinParts(typed), timestamp, id);
  }

  private readCall({ type, name = 'local_shell', namespace, call_id: id = '', ...rest }: Payload): void {
    const tool = namespace && namespace !== 'functions' ? `${namespace}__${name}` : name;
    const text = rest.arguments ?? rest.input ?? JSON.stringify(rest.action ?? {});
    const search = [{ name: 'WebSearch', input: rest.action ?? {} }];
    this.call(id, type === 'web_search_call' ? search : this.translator.translate({ tool, arguments: text }));
  }

  private readOutput({ call_id: id = '', output: given }: Payload): void {
    const output = typeof given === 'string' ? given : joinParts(given);
    const calls = this.answer(id, output, { denied: REFUSED.test(output) });
    for (const call of calls) {
      if (['Write', 'Edit'].includes(call.name) && output.includes('Success. Updated the following files'))
        call.succeeded = true;
      const [, skill] = (call.name === 'Bash' && SKILL_FILE.exec(String(Object(call.input).command))) || [];
      // The command may have printed only a part of the file, so its output does not tell which version that was.
      if (skill && output.includes('description')) this.load({ kind: 'skill', name: skill });
    }
  }
}

function read({ main: file }: RecordFiles): RecordedConversation[] {
  const record = new CodexRecord();
  readJsonLines<Row>(
    file,
    (row) => record.read(row),
    () => record.noteDamage(),
  );
  const { turns, damagedLines, developerTexts } = record;
  const { id = basename(file), cwd = '', git, agent_role: name, parent_thread_id: parentId } = record.meta ?? {};
  turns[0]?.loaded.push({ kind: 'agent', name, text: developerTexts.join('\n') });
  const parent = parentId ? { agentId: id } : undefined;
  const conversation: RecordedConversation = {
    host: 'codex',
    id,
    file,
    cwd,
    branch: git?.branch,
    parent,
    turns,
    damagedLines,
  };
  addNestedCalls(conversation, (call) => (HIDING_TOOLS.test(call.name) ? 'unknown' : undefined));
  return [conversation];
}

function list(): RecordFiles[] {
  const home = hostFolder('codex');
  return ['sessions', 'archived_sessions']
    .flatMap((folder) => listFiles(home, folder))
    .filter((path) => path.endsWith('.jsonl'))
    .map((path) => ({ main: join(home, path), others: [] }));
}

export const codexRecords: RecordReader = { list, read };
