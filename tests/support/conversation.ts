// A conversation with the real Claude Code, in which the test speaks for both the user and the model.
import { randomUUID } from 'node:crypto';

export const write = (file_path, content = 'Some text.\n') => ({ tool: 'Write', input: { file_path, content } });
export const read = (file_path) => ({ tool: 'Read', input: { file_path } });
export const edit = (file_path, old_string, new_string) => ({
  tool: 'Edit',
  input: { file_path, old_string, new_string },
});
export const bash = (command, more = {}) => ({ tool: 'Bash', input: { command, ...more } });
export const skill = (name, args?) => ({ tool: 'Skill', input: { skill: name, args } });
export const delegate = (subagent_type, prompt = 'Do your job.') => ({
  tool: 'Agent',
  input: { subagent_type, prompt, description: 'A task', run_in_background: false },
});

function summarise({ stdout, stderr }, requests) {
  const events = stdout
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line));
  const end = events.findLast((event) => event.type === 'result');
  if (!end) throw new Error(`claude gave no result: ${stderr}${stdout}`);
  const results = events
    .filter((event) => event.type === 'user' && Array.isArray(event.message.content))
    .flatMap((event) => event.message.content.filter((block) => block.type === 'tool_result'))
    .map(({ content }) => (typeof content === 'string' ? content : content.map((block) => block.text).join('\n')));
  const notices = events.filter((event) => event.type === 'system' && typeof event.content === 'string');
  return {
    events,
    requests,
    /** What each tool call gave back. */
    results,
    reply: end.result,
    denials: end.permission_denials,
    /** What the client shows the user, apart from the model's own words. */
    shown: notices.map((event) => event.content).join('\n'),
    /** All that the model had been sent by the end. */
    sent: requests.findLast((request) => !request.inSubagent)?.raw ?? '',
  };
}

export function converse(box, { cwd = box.workspace, bypass = true, args = [], env = {} } = {}) {
  const session = randomUUID();
  let isNew = true;
  return {
    session,

    /** The model takes `steps` in order, and a subagent takes `inSubagent`. A step may be a function of the request. */
    async say(prompt, steps = [], inSubagent = []) {
      const queues = { main: [...steps], inSubagent: [...inSubagent] };
      const requests = [];
      box.model.sessions.set(session, (request) => {
        requests.push(request);
        const step = queues[request.inSubagent ? 'inSubagent' : 'main'].shift() ?? 'Done.';
        return typeof step === 'function' ? step(request) : step;
      });
      const argv = [
        ...[
          'claude',
          '-p',
          '--output-format',
          'stream-json',
          '--verbose',
          isNew ? '--session-id' : '--resume',
          session,
        ],
        ...['--permission-mode', bypass ? 'bypassPermissions' : 'default', ...args],
      ];
      isNew = false;
      return summarise(await box.run(argv, { cwd, env, input: prompt }), requests);
    },
  };
}
