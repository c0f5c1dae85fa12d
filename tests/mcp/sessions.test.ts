import { readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { REAL } from '../support/backends.ts';
import { serveFolder } from '../support/mcp.ts';
import { sandbox } from '../support/scratch.ts';

const ON = { SESSION_ENABLED: 'true' };
const FILE = '.mcp-sessions/demo_helper.json';
const demo = { session_id: 'demo' };
const historyOf = (box) => JSON.parse(box.read(FILE)).history;

/** A file as sub-agents-mcp wrote it. */
function legacy(turns, { sessionId = 'demo', agentType = 'helper' } = {}) {
  const at = '2026-12-25T10:00:00.000Z';
  const history = turns.map(([prompt, stdout, exitCode = 143]) => ({
    timestamp: at,
    request: { agent: agentType, prompt },
    response: { stdout, stderr: '', exitCode, executionTime: 1 },
  }));
  return { sessionId, agentType, history, createdAt: at, lastUpdatedAt: at };
}

test.for(REAL)(
  '%s goes on by its own resume, and from our file once it has lost the conversation',
  async (AGENT_TYPE) => {
    const box = await sandbox();
    const { run } = await serveFolder(box, { ...ON, AGENT_TYPE });
    box.model.respond = () => `Answer ${box.model.requests.length}.`;
    const { session_id } = await run('helper', 'First.');
    await run('helper', 'Second.', { session_id });
    const resumed = box.model.requests.at(-1);
    expect(resumed.messages).toContainEqual({ role: 'assistant', text: 'Answer 1.' });
    expect(resumed.raw.match(/with gusto/g)).toHaveLength(1);

    for (const store of ['.claude/projects', '.codex/sessions', '.gemini/tmp'])
      rmSync(`${box.home}/${store}`, { recursive: true, force: true });
    expect((await run('helper', 'Third.', { session_id })).result).toBe('Answer 3.');
    expect(box.model.requests.at(-1).raw).toMatch(/First\..*Answer 1\..*Second\..*Answer 2\..*Third\./s);
  },
);

test('an existing session opens whole, and its failed turns are not replayed', async () => {
  const box = await sandbox();
  const old = legacy([
    ['Plain?', 'A plain answer.', 0],
    ['Wrapped?', '{"type":"result","result":"A wrapped answer."}'],
    ['Refused?', '{"is_error":true,"result":"An API error."}'],
    ['Crashed?', 'A stack trace.', 1],
  ]);
  box.put(FILE, old);
  await (await serveFolder(box, ON)).run('helper', 'New.', { ...demo, extra_args: ['note'] });
  const { raw } = box.model.requests[0];
  expect(raw).toMatch(/Plain\?.*A plain answer\..*Wrapped\?.*A wrapped answer\..*New\./s);
  expect(raw).not.toMatch(/An API error|A stack trace/);
  expect(historyOf(box)).toMatchObject([...old.history, { request: { prompt: 'New.', extra_args: ['note'] } }]);
  expect(statSync(box.path(FILE)).mode & 0o777).toBe(0o600);
});

test.for(REAL)('200 turns of 4 KB work on %s, also for a model that cannot take them all', async (AGENT_TYPE) => {
  const box = await sandbox();
  const session = legacy(Array.from({ length: 200 }, (_, turn) => [`Turn ${turn}. `.padEnd(4000, 'word '), 'Fine.']));
  const { run } = await serveFolder(box, { ...ON, AGENT_TYPE });
  for (const [most, oldest] of [
    [2_000_000, true],
    [400_000, false],
  ]) {
    box.put(FILE, session);
    box.model.respond = ({ raw }) => (raw.length > most ? { status: 400, message: 'The prompt is too long.' } : 'ok');
    expect((await run('helper', 'New.', demo)).result).toBe('ok');
    const { raw } = box.model.requests.at(-1);
    expect([raw.includes('Turn 0. '), raw.includes('Turn 199. '), historyOf(box).length]).toEqual([oldest, true, 201]);
  }
});

test('calls at once, on two servers, lose no turn, and each sees those before it', async () => {
  const box = await sandbox();
  const servers = [await serveFolder(box, ON), await serveFolder(box, ON)];
  const prompts = Array.from({ length: 6 }, (_, index) => `Prompt ${index}.`);
  await Promise.all(prompts.map((prompt, index) => servers[index % 2].run('helper', prompt, demo)));
  expect(
    historyOf(box)
      .map(({ request }) => request.prompt)
      .sort(),
  ).toEqual(prompts);
  expect(prompts.filter((prompt) => box.model.requests.at(-1).raw.includes(prompt))).toEqual(prompts);
});

test('clean-up removes only expired sessions, and no other file is overwritten', async () => {
  const box = await sandbox();
  const files = {
    'old_helper.json': [legacy([], { sessionId: 'old' }), 3],
    'recent_helper.json': [legacy([], { sessionId: 'recent' }), 1.5],
    'copy.json': [legacy([]), 3],
    'package.json': [{ name: 'mine' }, 3],
    'demo_helper.json': ['{ broken', 3],
  };
  for (const [name, [content, days]] of Object.entries(files)) {
    const at = Date.now() / 1000 - days * 86_400;
    utimesSync(box.put(`store/${name}`, content), at, at);
  }
  const { run } = await serveFolder(box, { ...ON, SESSION_DIR: 'store', SESSION_RETENTION_DAYS: '2' });
  for (const prompt of ['First.', 'Second.']) await run('helper', prompt, demo);
  expect(box.model.requests.at(-1).raw).toContain('First.');
  expect(readdirSync(box.path('store'))).toEqual([
    'copy.json',
    expect.stringMatching(/^demo_helper\.\w+\.json$/),
    'demo_helper.json',
    'package.json',
    'recent_helper.json',
  ]);
  expect(box.read('store/demo_helper.json')).toBe('{ broken');
});
