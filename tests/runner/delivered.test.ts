import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ACTS, REAL, script } from '../support/backends.ts';
import { definitionOf, putGreeter, succeed, UNSCORED } from '../support/greeter.ts';
import { connect } from '../support/mcp.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';

const FILES = {
  'agent.md': definitionOf('greeter', {}, 'The words are in <${AGENT_DIR}/docs/words.md>.'),
  'docs/words.md': 'Say ahoy.',
  'skills/wave/SKILL.md': '---\nname: wave\ndescription: Use to wave.\n---\nWave with both hands.\n',
};

test('a delivered agent is served with its skills and knowledge on each CLI, until it changes', async () => {
  const box = await sandbox();
  putGreeter(box, { name: 'unfinished' });
  await openLabIn(box, { files: FILES, suite: UNSCORED }).validate();
  await succeed(box, 'deliver greeter');
  const cwd = box.path(`${box.put('../project/a.txt', '')}/..`);

  for (const AGENT_TYPE of REAL) {
    const { run } = await connect(box, { AGENT_TYPE, AGENT_PERMISSION: 'read-only' });
    script(box, [({ system }) => ACTS[AGENT_TYPE].read(/The words are in <(.*?)>/.exec(system)[1])]);
    const { warnings = [] } = await run('greeter', 'Hi.', { cwd });
    expect(box.model.requests.at(-1)).toMatchObject({
      raw: expect.stringContaining('both hands'),
      results: [expect.stringContaining('Say ahoy.')],
    });
    expect(warnings.some((warning) => warning.includes(`not on ${AGENT_TYPE}`))).toBe(AGENT_TYPE !== 'claude');
  }

  const { client, run } = await connect(box);
  expect((await client.listTools()).tools[0].description).toMatch(/Agents:\n- greeter: Use to greet someone\.$/);
  appendFileSync(
    box.path('generated-agents/greeter/evals/test-cases.md'),
    '\n## Case more\n\n> Hi.\n\n- judge: It greets.\n',
  );
  expect((await run('greeter', 'Hi.')).result).toBe('ok');
  box.put('generated-agents/greeter/docs/words.md', 'Say avast.');
  expect((await run('greeter', 'Hi.')).error).toContain('has changed since it passed');
  expect((await box.agentspawn('run greeter Hi.')).code).toBe(1);
});

test('run takes a file and a prompt on stdin, keeps a session, and exits 3 on a fault', async () => {
  const box = await sandbox();
  box.put('notes.txt', '# Release notes\n\nWrite them.');
  expect(await box.agentspawn('run notes.txt - --session mine --backend codex', { input: 'First.' })).toMatchObject({
    code: 0,
    stdout: 'ok\n',
  });
  expect((await succeed(box, 'run notes.txt Second. --session mine --json')).json).toMatchObject({
    result: 'ok',
    agent: 'notes',
    backend: 'claude',
  });
  expect(box.model.requests.at(-1).raw).toMatch(/First\..*Second\./s);

  box.model.respond = () => ({ status: 400, message: 'No such model.' });
  expect(await box.agentspawn('run notes.txt Hi.')).toMatchObject({
    code: 3,
    stdout: '',
    stderr: expect.stringContaining('No such model.'),
  });
  box.put('late.md', '\n---\nname: late\n---\nText.');
  expect(await box.agentspawn('run late.md Hi.')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('late.md:1: error'),
  });
});
