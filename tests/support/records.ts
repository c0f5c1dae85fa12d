// Conversations in the layouts in which the hosts record them. A turn is `{ prompt, calls, reply }`, and one with no
// reply was cut off. The tests with the real CLIs hold these layouts to the real ones.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { put } from './pack.ts';

export const toLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');

/** `loaded` holds the rows that follow the prompt. */
export function claudeRows(cwd, turns, at = Date.now()) {
  return turns
    .flatMap(({ prompt, loaded = [], calls = [], reply }) => [
      { type: 'user', message: { content: prompt } },
      ...loaded,
      ...calls.flatMap(({ tool, input, id = randomUUID(), output = '', failed, more }) => [
        {
          type: 'assistant',
          message: { stop_reason: 'tool_use', content: [{ type: 'tool_use', id, name: tool, input }] },
        },
        {
          type: 'user',
          message: { content: [{ type: 'tool_result', tool_use_id: id, content: output, is_error: failed }] },
          ...more,
        },
      ]),
      ...(reply
        ? [{ type: 'assistant', message: { stop_reason: 'end_turn', content: [{ type: 'text', text: reply }] } }]
        : []),
    ])
    .map((row) => ({ uuid: randomUUID(), timestamp: new Date(at).toISOString(), cwd, ...row }));
}

export const systemPrompt = (text) => ({
  type: 'attachment',
  attachment: { type: 'prompt_snapshot', systemPrompt: [text, 'Notes.'] },
});
export const instructionFile = (content) => ({
  type: 'attachment',
  attachment: { type: 'instructions', files: [{ content }] },
});
export const skillText = (name, text) => ({
  type: 'user',
  isMeta: true,
  message: { content: [{ type: 'text', text: `Base directory for this skill: /skills/${name}\n\n${text}` }] },
});

export function putClaudeRecord(folder, rows, session: string = randomUUID()) {
  return put(join(folder, 'projects/any', `${session}.jsonl`), toLines(rows));
}

export function putClaudeSubagent(folder, rows, { session = randomUUID() as string, ...meta }) {
  const file = join(folder, 'projects/any', session, 'subagents', `agent-${randomUUID().slice(0, 8)}`);
  put(`${file}.meta.json`, JSON.stringify(meta));
  return put(`${file}.jsonl`, toLines(rows));
}

export function putCodexRecord(home, { cwd, role, instructions }, turns) {
  const id = randomUUID();
  const item = (payload) => ({ type: 'response_item', payload });
  const message = (from, text) => item({ type: 'message', role: from, id: randomUUID(), content: [{ text }] });
  const rows = [
    { type: 'session_meta', payload: { id, cwd, agent_role: role, parent_thread_id: role && 'parent' } },
    message('developer', instructions),
    message('user', '<environment_context>\n</environment_context>'),
    ...turns.flatMap(({ prompt, calls = [], reply }) => [
      message('user', prompt),
      ...calls.flatMap(({ tool, input, output = '' }, index) => [
        item({ type: 'function_call', name: tool, arguments: JSON.stringify(input), call_id: `call-${index}` }),
        item({ type: 'function_call_output', call_id: `call-${index}`, output }),
      ]),
      ...(reply ? [message('assistant', reply), { type: 'event_msg', payload: { type: 'task_complete' } }] : []),
    ]),
  ];
  const timestamp = new Date().toISOString();
  return put(
    join(home, `.codex/sessions/2026/01/01/rollout-${id}.jsonl`),
    toLines(rows.map((row) => ({ timestamp, ...row }))),
  );
}

export function putGeminiSubagent(home, { cwd, name }, { prompt, calls = [], reply }) {
  const session = randomUUID();
  const agentId = randomUUID();
  const folder = join(home, '.gemini/tmp', session);
  const message = (type, rest) => ({
    id: randomUUID(),
    timestamp: new Date().toISOString(),
    type,
    content: '',
    ...rest,
  });
  const call = ({ tool, input, ...more }) => {
    const written = message('gemini', {});
    const made = { id: randomUUID(), name: tool, args: input, ...more };
    return ['scheduled', 'success'].map((status) => ({ ...written, toolCalls: [{ ...made, status }] }));
  };
  const ask = (text) => message('user', { content: [{ text: '<loaded_context>\n</loaded_context>' }, { text }] });
  const delegation = call({ tool: 'invoke_agent', input: { agent_name: name, prompt }, agentId });
  put(join(folder, '.project_root'), cwd);
  put(
    join(folder, `chats/session-2026-01-01T00-00-${session.slice(0, 8)}.jsonl`),
    toLines([ask('Delegate.'), ...delegation]),
  );
  const steps = [...calls, { tool: 'complete_task', input: { result: reply } }].flatMap(call);
  return put(join(folder, `chats/${session}/${agentId}.jsonl`), toLines([ask(prompt), ...steps]));
}
