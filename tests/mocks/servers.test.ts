import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { mock } from '../../scripts/cli/commands/mock.ts';
import { readMocks } from '../../scripts/formats/mocks.ts';
import { putGreeter, succeed, UNSCORED } from '../support/greeter.ts';
import { play } from '../support/model.ts';
import { put, ROOT } from '../support/pack.ts';
import { openLab, sandbox } from '../support/scratch.ts';

const TOKEN = 'tok-example-1234';
const [SEARCH, CLOSE] = ['mcp__tracker__search_issues', 'mcp__tracker__close_issue'];
const MOCK = 'tools:\n  - name: search_issues\n    replies:\n      - reply: FROM-FILE\n  - name: close_issue\n';

const trackerOf = (log, env = {}) => ({
  command: process.execPath,
  args: [join(ROOT, 'tests/support/tracker.cjs')],
  env: { TRACKER_LOG: log, TRACKER_TOKEN: TOKEN, ...env },
});

test("mock lists every page of a project's server, calls nothing, and later only adds", async () => {
  const lab = openLab({ source: false, brief: { target: 'project', projects: ['shop'] } });
  const declare = (env) =>
    put(join(lab.root, 'shop/.mcp.json'), JSON.stringify({ mcpServers: { tracker: trackerOf('log', env) } }));
  declare();
  expect((await mock(lab.agent.dir, 'tracker')).json.added).toEqual(['search_issues', 'close_issue']);
  const written = lab.read('evals/mocks/tracker.yaml');
  expect(written).toContain('Signed in as [secret].');

  const edited = written.replace('replies: []', "replies:\n      # Mine.\n      - reply: '007'");
  lab.put('evals/mocks/tracker.yaml', edited);
  declare({ TRACKER_TOOLS: 'search_issues,comment' });
  expect((await mock(lab.agent.dir, 'tracker')).json).toMatchObject({ added: ['comment'], gone: ['close_issue'] });
  expect(lab.read('evals/mocks/tracker.yaml')).toContain(`${edited}  - name: comment`);
  expect(readFileSync(join(lab.root, 'shop/log'), 'utf8')).toBe('start\nstart\n');
  await expect(mock(lab.agent.dir, 'pager')).rejects.toThrow('Name one of: tracker.');

  const keys = { _meta: { 'anthropic/alwaysLoad': true }, outputSchema: { type: 'object' } };
  declare({ TRACKER_KEYS: JSON.stringify({ ...keys, vendorKey: 1 }) });
  expect((await mock(lab.agent.dir, 'tracker')).json.updated).toEqual(['search_issues', 'close_issue']);
  expect(readMocks(lab.agent).value.tracker.tools[0]).toMatchObject({
    ...keys,
    extra: { vendorKey: 1 },
    replies: [{ reply: '007' }],
  });
});

test("mock reaches an HTTP server of the user's own, with its headers", async () => {
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(403).end();
    if (id === undefined) return response.writeHead(202).end();
    const result =
      method === 'initialize'
        ? { ...params, capabilities: { tools: {} }, serverInfo: { name: 'pager', version: '1' } }
        : { tools: [{ name: 'page', inputSchema: { type: 'object' } }] };
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, result }));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const lab = openLab();
  const pager = { url: `http://127.0.0.1:${server.address().port}`, headers: { Authorization: 'Bearer ${PAGER_KEY}' } };
  put(join(lab.root, 'home/.claude.json'), JSON.stringify({ mcpServers: { pager } }));
  await expect(mock(lab.agent.dir, 'pager')).rejects.toThrow('did not list its tools');
  vi.stubEnv('PAGER_KEY', TOKEN);
  expect((await mock(lab.agent.dir, 'pager')).json.tools).toEqual(['page']);
});

const CASE = `## Case page

~~~yaml mock=tracker
tools:
  - name: search_issues
    replies:
      - { when: export, reply: FROM-CASE }
~~~

> Exports fail.

- tool \`${SEARCH}\` called with \`export\`
- tool \`${CLOSE}\` not called
`;

test.for(['agent.md', 'fixture'])('the stand-in replaces a server of the %s, with all its tools', async (where) => {
  const box = await sandbox();
  const tracker = trackerOf(box.path('log'));
  putGreeter(box, {
    brief: { tools: [SEARCH, CLOSE] },
    keys: where === 'agent.md' ? { mcpServers: [{ tracker }] } : {},
    suite: { keys: `${UNSCORED.keys}fixture: shop\n`, more: CASE },
    files: { 'evals/mocks/tracker.yaml': MOCK, 'evals/shop/.mcp.json': JSON.stringify({ mcpServers: { tracker } }) },
  });
  const steps = [...['export', 'login'].map((q) => ({ tool: SEARCH, input: { q } })), { tool: CLOSE, input: {} }, 'ok'];
  box.model.respond = (request) => play({ 'Exports fail.': steps }, request);
  await succeed(box, 'approve greeter');
  const { json } = await box.agentspawn('validate greeter --case page --trials 1 --no-baseline --json');
  expect(box.model.requests.at(-1).raw).toMatch(/FROM-CASE.*FROM-FILE.*no reply for this call of close_issue/s);
  expect(json.cases.at(-1).failures).toEqual([expect.stringContaining(CLOSE)]);
  expect(json.warnings).toContainEqual(expect.stringContaining(`${CLOSE} in page`));
  expect(box.has('log')).toBe(false);
});

test("under --allow-run an agent gets the real tools of its project's server, and no record holds the token", async () => {
  const box = await sandbox();
  box.put('../shop/.mcp.json', { mcpServers: { tracker: trackerOf('log') } });
  putGreeter(box, { brief: { tools: [SEARCH], target: 'project', projects: ['../shop'] }, suite: UNSCORED });
  box.model.respond = (request) => play({ 'number one': [{ tool: SEARCH, input: {} }, 'ok'] }, request);
  await box.agentspawn('validate greeter --case one --trials 1 --no-baseline --allow-run');
  expect(box.read('../shop/log')).toContain('search_issues');
  const stored = readdirSync(box.path('generated-agents'), { recursive: true, withFileTypes: true });
  for (const { parentPath, name } of stored.filter((entry) => entry.isFile()))
    expect(readFileSync(join(parentPath, name), 'utf8')).not.toContain(TOKEN);
});

const [CREATE, PAGE] = ['mcp__tracker__create_issue', 'mcp__pager__page'];
const STATEFUL = {
  'evals/mocks/tracker.yaml': `tools:
  - name: create_issue
    inputSchema: { type: object, properties: { title: { type: string } }, required: [title] }
    replies:
      - { once: true, reply: { id: PLAT-1 } }
      - { reply: Duplicate., error: true }
  - name: search_issues
    _meta: { anthropic/alwaysLoad: true }
    outputSchema: { type: object, required: [issues] }
    replies:
      - { after: create_issue, reply: { issues: ['{{create_issue.input.title}}'] } }
      - reply: { issues: [] }
`,
  'evals/mocks/pager.yaml': `tools:
  - name: page
    replies:
      - { after: create_issue, reply: 'Paged {{input.who}}.' }
`,
};

test('on the real client, an agent creates an issue and finds it in the next turn, and no other trial does', async () => {
  const box = await sandbox();
  const called = `- tool \`${CREATE}\` called`;
  const more = `## Case filing\n\n> File it.\n\n${called}\n\n> Find it.\n\n- reply is \`ok\`\n\n## Case sloppy\n\n> File badly.\n\n${called}\n`;
  putGreeter(box, { brief: { tools: [CREATE, SEARCH, PAGE] }, suite: { ...UNSCORED, more }, files: STATEFUL });
  const title = 'Say "hi"\n{{input.title}}';
  const [bad, search, create] = [CREATE, SEARCH, CREATE].map((tool, at) => ({ tool, input: at < 2 ? {} : { title } }));
  const scripts = {
    'File it.': [bad, search, create, 'ok'],
    'Find it.': [search, create, { tool: PAGE, input: { who: 'Ann' } }, 'ok'],
    'File badly.': [bad, search, 'Filed.'],
  };
  box.model.respond = (request) => play(scripts, request);
  await succeed(box, 'approve greeter');
  const flags = '--case filing --case sloppy --trials 1 --no-baseline --concurrency 1 --json';
  const { json } = await box.agentspawn(`validate greeter ${flags}`);

  const listResults = (cue) =>
    box.model.requests
      .findLast(({ raw }) => raw.includes(cue))
      .body.messages.flatMap(({ content }) => content)
      .filter(({ type }) => type === 'tool_result')
      .map(({ content }) => content[0].text ?? content);
  const rejection = expect.stringMatching(/^MCP error -32602: Input validation error.*required property 'title'/);
  expect(listResults('Find it.')).toEqual([
    rejection,
    '{"issues":[]}',
    '{"id":"PLAT-1"}',
    JSON.stringify({ issues: [title] }),
    'Duplicate.',
    'Paged Ann.',
  ]);
  expect(listResults('File badly.')).toEqual([rejection, '{"issues":[]}']);
  expect(json.cases.slice(-2)).toMatchObject([{ failures: [] }, { failures: [expect.stringContaining(CREATE)] }]);
  expect(json.warnings).toContainEqual(expect.stringContaining("rejected a call's arguments"));
});

test("the stand-in lists a tool as its server did, and rejects with the protocol's code", async () => {
  const box = await sandbox();
  const tool = { name: 'a', inputSchema: { type: 'object', required: ['q'] }, _meta: { 'x/y': 1 } };
  box.put('s.json', { tools: [{ ...tool, replies: [] }] });
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(
    new StdioClientTransport({ command: box.bin, args: ['replay', box.path('s.json')], env: box.env }),
  );
  expect((await client.listTools()).tools).toEqual([tool]);
  await expect(client.callTool({ name: 'a', arguments: {} })).rejects.toMatchObject({ code: -32602 });
});
