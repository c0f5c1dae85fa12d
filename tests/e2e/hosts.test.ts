import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ACTS, fakeCursor, script } from '../support/backends.ts';
import { EQUIPPED, putGreeter, succeed, UNSCORED } from '../support/greeter.ts';
import { play } from '../support/model.ts';
import { openLab, openLabIn, sandbox } from '../support/scratch.ts';

test.for(['codex', 'gemini'])(
  "trials on %s see the agent and none of the user's files, and their calls are checked",
  async (host) => {
    const box = await sandbox();
    for (const file of ['.codex/AGENTS.md', '.gemini/GEMINI.md']) box.put(`../home/${file}`, 'A private rule.');
    box.put(
      '../home/.agents/skills/private-skill/SKILL.md',
      '---\nname: private-skill\ndescription: Mine.\n---\nText.',
    );
    const more =
      '## Case saves\n\n> Save it.\n\n- tool `Write` called with `card.txt`\n- files unchanged except `card.txt`\n\n> Again.\n\n- reply contains `ok`\n';
    putGreeter(box, { brief: { tools: ['Read', 'Write'] }, files: EQUIPPED, suite: { more } });
    box.model.respond = (request) =>
      request.schema ? undefined : play({ 'Save it.': [ACTS[host].write('card.txt')], 'Again.': [] }, request);

    const { json } = await box.agentspawn(`validate greeter --backend ${host} --case saves --no-baseline --json`);
    expect(json.errors).toEqual([]);
    expect(json.cases.at(-1)).toMatchObject({ status: 'passed', trials: [{ usage: { outputTokens: 40 } }] });
    expect(json.environment).toMatchObject({
      backend: host,
      cliVersions: [expect.stringMatching(/^\d/)],
      models: [expect.not.stringContaining('sonnet')],
      defaultEndpoint: false,
      sandbox: false,
    });
    const last = box.model.requests.findLast(({ schema }) => !schema);
    expect(last.raw).toMatch(/Save it\..*Again\./s);
    expect(last.system).toMatch(/You greet people.*both hands/s);
    expect(last.raw).not.toMatch(/A private rule|private-skill/);
  },
);

test.for(['codex', 'gemini'])('a standalone agent has its prompt and skills in a trial on %s', async (host) => {
  const box = await sandbox();
  putGreeter(box, { brief: { target: 'standalone' }, files: EQUIPPED, suite: UNSCORED });
  const { json } = await box.agentspawn(`validate greeter --backend ${host} --case one --no-baseline --json`);
  expect(json.cases[0].status).toBe('passed');
  expect(box.model.requests.at(-1).raw).toMatch(/You greet people.*both hands/s);
});

test("a trial's shell on codex writes to its own temporary folder, and to no other", async () => {
  const box = await sandbox();
  putGreeter(box, { brief: { tools: ['Bash', 'Write'] }, suite: UNSCORED });
  script(box, [ACTS.codex.shell(`touch '${box.root}/outside'; touch "$TMPDIR/own" && echo Touched.`)]);
  await box.agentspawn('validate greeter --backend codex --case one --no-baseline');
  expect([box.has('../outside'), box.model.requests[1].results]).toEqual([
    false,
    [expect.stringContaining('Touched.')],
  ]);
});

const UNOBSERVABLE = { suite: { ...UNSCORED, more: '- tool `Read` not called\n' } };

test('a check that cursor cannot observe makes the verdict incomplete', async () => {
  const box = await sandbox();
  fakeCursor(box);
  putGreeter(box, UNOBSERVABLE);
  const { code, json } = await box.agentspawn('validate greeter --backend cursor --no-baseline --json');
  expect([code, json.verdict]).toEqual([3, 'incomplete']);
  expect(json.reasons.at(-1)).toContain('cursor does not report calls to Read.');
});

test('so does one that codex cannot observe', async () => {
  const { verdict, reasons } = await openLab(UNOBSERVABLE).validate({ backend: 'codex' });
  expect([verdict, reasons.at(-1)]).toEqual([
    'incomplete',
    expect.stringContaining('codex does not report calls to Read.'),
  ]);
});

test("a project gets each host's files, with relative paths", async () => {
  const box = await sandbox();
  fakeCursor(box);
  mkdirSync(box.path('../shop'));
  const lab = openLabIn(box, {
    brief: { target: 'project', projects: ['../shop'], hosts: ['codex', 'cursor'] },
    files: EQUIPPED,
    suite: UNSCORED,
  });
  await lab.validate({ backend: 'codex' });
  await succeed(box, 'validate greeter --no-baseline --backend cursor');
  await succeed(box, 'deliver greeter');
  expect(box.read('../shop/.codex/agents/greeter.toml')).toMatch(
    /sandbox_mode = "read-only".*See \.codex\/agent-files\/greeter\/docs/s,
  );
  expect(box.read('../shop/.cursor/agents/greeter.md')).toMatch(
    /readonly: true.*See \.cursor\/agent-files\/greeter\/docs/s,
  );
  expect(['.cursor/agent-files/greeter/docs/words.md', '.claude'].map((path) => box.has(`../shop/${path}`))).toEqual([
    true,
    false,
  ]);
});
