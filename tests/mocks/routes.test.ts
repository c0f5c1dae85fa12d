import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { planDelivery } from '../../scripts/delivery/deliver.ts';
import { buildPracticeSpec } from '../../scripts/evals/practice.ts';
import { buildValidationSpec } from '../../scripts/evals/validation/spec.ts';
import { readDeclarations } from '../../scripts/mocks/declarations.ts';
import { declareStandIn } from '../../scripts/mocks/stand-in.ts';
import { validateAsEarlierRelease } from '../support/earlier-release.ts';
import { examFiles } from '../support/exam.ts';
import { UNSCORED } from '../support/greeter.ts';
import { git, put } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

const MOCK = 'tools:\n  - name: search\n';

test.for(['user', 'standalone'])('no variant of a %s agent names the real server', async (target) => {
  const lab = openLab({
    brief: { target, tools: ['mcp__tracker__search', 'mcp__pager__search'] },
    keys: { mcpServers: [{ tracker: { command: 'the-real-one' } }] },
    suite: { more: '## Triggers\n\n- should: Greet Ann.' },
    files: { 'evals/mocks/tracker.yaml': MOCK, 'evals/mocks/pager.yaml': MOCK },
  });
  const dependencies = lab.dependencies();
  const { variants, cases } = (await buildValidationSpec(lab.load(), lab.request(), dependencies)).spec;
  for (const { config, files } of variants) {
    expect(config.mcpServers).toMatchObject({ pager: declareStandIn('pager') });
    const texts = Object.values(files).map((entry) => String(dependencies.blobs.read(entry)));
    expect(JSON.stringify([config, texts])).not.toContain('the-real-one');
    expect(texts.join()).toContain('agentspawn-stand-in');
  }
  for (const { start } of cases) expect(Object.keys(start.mocks)).toEqual(['pager.json', 'tracker.json']);
});

test('each row gets the mock, with its own values in the replies', async () => {
  const block = `~~~ mock=tracker\n${MOCK}    replies:\n      - reply: '{{Message}}'\n~~~\n`;
  const lab = openLab({
    files: examFiles({ section: `## Examples\n\n${block}> {{Message}}\n\n- reply is \`{{Queue}}\`` }),
  });
  lab.put('evals/mocks/tracker.yaml', MOCK);
  const dependencies = lab.dependencies();
  const { cases } = await buildPracticeSpec(lab.load(), lab.request(), dependencies);
  const replies = cases.map(
    ({ start: { mocks } }) => JSON.parse(dependencies.blobs.read(mocks['tracker.json'])).tools[0].replies[0].reply,
  );
  expect(new Set(replies).size).toBeGreaterThan(1);
  expect(replies).toEqual(cases.map(({ user }) => user.turns[0]));
});

test("a repository's servers are those of its commit", () => {
  const lab = openLab();
  const shop = join(lab.root, 'shop');
  mkdirSync(shop);
  git(shop, 'init');
  put(join(shop, '.mcp.json'), JSON.stringify({ mcpServers: { tracker: { command: 'then' } } }));
  git(shop, 'add', '.');
  git(shop, '-c', 'user.name=A', '-c', 'user.email=a@example.com', 'commit', '-m', 'Start');
  put(join(shop, '.mcp.json'), '{}');
  const ref = git(shop, 'rev-parse', 'HEAD').trim();
  lab.editSuite((suite) => suite.replace('format: 1', `format: 1\nrepo: shop\nref: '${ref}'`));
  expect(readDeclarations(lab.load())).toMatchObject([{ name: 'tracker', entry: { command: 'then' }, cwd: shop }]);
});

test('of the stored trials, only those in which a mock answered a broken call run again', async () => {
  const more = '## Case filing\n\n> File it.\n\n- tool `mcp__tracker__search` called\n';
  const mock = `${MOCK}    inputSchema: { type: object, required: [q] }\n    replies:\n      - reply: Found.\n`;
  const lab = openLab({ suite: { ...UNSCORED, more }, files: { 'evals/mocks/tracker.yaml': mock } });
  const calling =
    (call) =>
    ({ prompt }) => ({
      reply: 'ok',
      calls: [{ name: 'mcp__tracker__search', input: { q: 1 }, output: 'Found.', ...(prompt === 'File it.' && call) }],
    });
  lab.approve();
  lab.respond = calling({ input: {} });
  await validateAsEarlierRelease(lab, { trials: 1 });
  expect(planDelivery(lab.agent).warnings).toContainEqual(expect.stringContaining('before mocks checked'));
  lab.respond = calling({ input: {}, output: 'MCP error -32602: Input validation error' });
  const again = await lab.validate({ trials: 1 });
  expect(again).toMatchObject({ made: { agent: 1 }, text: expect.stringContaining('The server rejected the call') });
  expect(again.verdict).not.toBe('ship');
  expect(again.warnings).toContainEqual(expect.stringContaining("breaks the tool's schema"));
  expect((await lab.validate({ trials: 1 })).made.agent).toBe(0);
});

test("today's trial stands when the call reached the mock whole, as after a hook has completed it", async () => {
  const mock = `${MOCK}    inputSchema: { type: object, required: [q] }\n    replies:\n      - reply: Found.\n`;
  const lab = openLab({ suite: UNSCORED, files: { 'evals/mocks/tracker.yaml': mock } });
  lab.approve();
  lab.respond = () => ({ reply: 'ok', calls: [{ name: 'mcp__tracker__search', input: {}, output: 'Found.' }] });
  await lab.validate();
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', made: { agent: 0 } });
});
