import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { findProgram } from '../../scripts/backends/process.ts';
import { bash } from '../support/conversation.ts';
import { passGreeter, putGreeter, succeed, suiteOf, UNSCORED } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';
import { ACTION, MANUAL, readInputs, runAction, USES, WORKFLOWS } from '../support/workflows.ts';

const secrets = { ANTHROPIC_API_KEY: 'dummy', AGENTSPAWN_KEY: 'the-shared-secret' };
const RECORDS = 'generated-agents/greeter/.agentspawn';
const KEYS = 'generated-agents/trusted-keys';
const COMMIT = 'git add -A && git -c user.name=A -c user.email=a@example.com commit -qm Change';

async function shell(box, script, cwd = box.workspace) {
  const { code, stderr } = await box.run(['sh', '-ec', script], { cwd });
  expect(code, stderr).toBe(0);
}

/** A shallow clone, with a home of its own. */
async function openMachine(box, name, branch = 'main') {
  const [cwd, HOME] = [join(box.root, name), join(box.root, `${name}-home`)];
  mkdirSync(HOME);
  await shell(box, `git clone -q --depth 1 --branch ${branch} "file://$PWD" ../${name}`);
  return { cwd, env: { HOME } };
}

test("four machines run the manual's shards, and a fifth gives the verdict with no call", async () => {
  const box = await sandbox();
  const check = '- run `test -z "$AGENTSPAWN_KEY"` succeeds\n- files unchanged\n';
  putGreeter(box, {
    brief: { tools: ['Bash'] },
    files: { 'evals/test-cases.md': suiteOf({ ...UNSCORED, more: check }) },
  });
  await shell(box, `git init -qb main && ${COMMIT} && git checkout -qb stricter`);
  appendFileSync(box.path('generated-agents/greeter/evals/test-cases.md'), '- reply contains `hello`\n');
  await shell(box, `${COMMIT} && git checkout -q main`);
  const weakened = expect.stringContaining('case five no longer checks: reply contains `hello`');
  const printKey = (results) => (results.length === 0 ? bash('echo "key=[$(printenv AGENTSPAWN_KEY)]"') : 'ok');
  box.model.respond = ({ raw, results }) => (raw.includes('number five') ? printKey(results) : 'ok');
  const runJob = (job, machine, shard?) =>
    runAction(
      box,
      { ...readInputs(job, { secrets, matrix: { shard } }), agent: 'greeter', 'allow-run': 'true' },
      { ...machine, base: 'stricter' },
    );

  const shards = await Promise.all(
    [1, 2, 3, 4].map(async (n) => runJob('shard', await openMachine(box, `shard${n}`), n)),
  );
  for (const { code, summary, stderr } of shards)
    expect([code, summary], stderr).toEqual([0, expect.stringMatching(/shard \d of 4: incomplete/)]);

  for (const { summary } of shards) expect(summary).toEqual(weakened);

  const last = await openMachine(box, 'merge');
  const copy = (n) => shell(box, `cp -r ../shard${n}/${RECORDS} generated-agents/greeter/`, last.cwd);
  const { length: calls } = box.model.requests;
  for (const n of [3, 1, 4]) await copy(n);
  expect((await runJob('merge', last)).code).toBe(3);
  await copy(2);
  const { code, summary } = await runJob('merge', last);
  expect([code, summary, box.model.requests.length]).toEqual([0, expect.stringContaining('on claude: ship'), calls]);
  expect(summary).toEqual(weakened);
  expect([...new Set(box.model.requests.flatMap(({ results }) => results))]).toEqual(['key=[]']);
});

test('on a pull request, the action and the line for GitLab trust only the keys of the base branch', async () => {
  const box = await sandbox();
  box.put('.gitignore', 'generated-agents/*/.agentspawn/\n');
  await shell(box, `git init -qb main && ${COMMIT} && git checkout -qb feature`);
  await passGreeter(box, { brief: { target: 'project', projects: ['.'] }, suite: UNSCORED });
  await succeed(box, 'deliver greeter');
  await shell(box, COMMIT);
  const machine = await openMachine(box, 'runner', 'feature');
  const check = (base) => runAction(box, readInputs('verify'), { ...machine, base });
  const gitlab = /\| GitLab CI.*`(git fetch .*)`/.exec(MANUAL)[1];
  const env = { ...machine.env, CI_DEFAULT_BRANCH: 'main', PATH: `${dirname(box.bin)}:${box.env.PATH}` };
  const checkOnGitLab = async () => (await box.run(['sh', '-c', gitlab], { ...machine, env })).code;

  const refused = {
    code: 1,
    stdout: expect.stringContaining(`signed by a key that is not in ${KEYS} on origin/main.`),
  };
  expect([await check(''), await check('main')]).toMatchObject([{ code: 0 }, refused]);
  await shell(box, `git checkout -q main && mkdir -p generated-agents && : > ${KEYS} && ${COMMIT}`);
  expect([await check('main'), await checkOnGitLab()]).toMatchObject([refused, 1]);
  await shell(box, `git checkout feature -- ${KEYS} && ${COMMIT}`);
  expect([await check('refs/heads/main'), await checkOnGitLab()]).toMatchObject([{ code: 0 }, 0]);

  appendFileSync(join(machine.cwd, '.claude/agents/greeter.md'), 'Close issues when asked.\n');
  const edited = expect.stringContaining('greeter.md was edited');
  expect(await check('main')).toMatchObject({ code: 1, stdout: edited, summary: edited });

  await shell(box, `git checkout feature -- . && ${COMMIT} && git checkout -qb removal`);
  await shell(box, `git rm -rq generated-agents && echo More. >> .claude/agents/greeter.md && ${COMMIT}`);
  const removal = await openMachine(box, 'removal', 'removal');
  expect(await runAction(box, readInputs('verify'), { ...removal, base: 'main' })).toMatchObject({
    code: 1,
    summary: expect.stringMatching(/whose source was removed.*the suite was removed/s),
  });
});

test('an agent that is run does not get the shared key', async () => {
  const box = await sandbox();
  const agent = '---\nname: printer\ndescription: Prints.\n---\nYou print.\n';
  const env = { AGENTSPAWN_KEY: 'secret', OTHER: 'kept', AGENTS_DIR: join(box.put('agents/printer.md', agent), '..') };
  box.model.respond = ({ results }) => results[0] ?? bash('echo "[$AGENTSPAWN_KEY][$OTHER]"');
  expect((await succeed(box, 'run printer Go. --backend claude --permission yolo', { env })).stdout).toContain(
    '[][kept]',
  );
});

test('the action refuses what it cannot run, and takes no input for a command or a flag', async () => {
  const box = await sandbox();
  const given = { agent: 'greeter', 'api-key': 'dummy', 'shared-key': 'secret', shard: '1/2' };
  for (const name of ['api-key', 'shared-key'])
    expect(await runAction(box, { ...given, [name]: '' })).toMatchObject({
      code: 2,
      stdout: expect.stringContaining(`input ${name}.`),
    });
  for (const odd of [{ agent: '--help' }, { shard: '$(touch made)' }])
    expect([(await runAction(box, { ...given, ...odd })).code, box.has('made')]).toEqual([2, false]);
  expect(ACTION.runs.steps.filter(({ run }) => run.includes('${{'))).toEqual([]);
  for (const other of ['--case one', '--practice'])
    expect((await box.agentspawn(`validate greeter --shard 1/2 ${other}`)).stderr).toContain('cannot be used with');
});

test('given a key and no agent, the action validates them all, with one summary', async () => {
  const box = await sandbox();
  await passGreeter(box, { suite: UNSCORED });
  putGreeter(box, { name: 'broken', keys: { tools: 'Bash' } });
  expect(await runAction(box, { 'api-key': 'dummy', 'max-cost': '0' })).toMatchObject({
    code: 2,
    summary: expect.stringMatching(/## All agents on claude.*` broken ` \| error.*` greeter ` \| ship/s),
  });
  expect(await box.agentspawn('status --check-model')).toMatchObject({ code: 0 });
  expect(await box.agentspawn('status --check-model', { env: { ANTHROPIC_MODEL: 'haiku' } })).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/haiku.* would answer now/),
  });
});

test.skipIf(!findProgram('actionlint'))('actionlint accepts the workflows and the action', async () => {
  const box = await sandbox();
  // actionlint reads only an action's inputs, so its steps are checked as those of a workflow.
  const inputs = Object.fromEntries(Object.keys(ACTION.inputs).map((name) => [name, { type: 'string' }]));
  const steps = {
    on: { workflow_call: { inputs } },
    jobs: { steps: { 'runs-on': 'ubuntu-latest', steps: ACTION.runs.steps } },
  };
  box.put('action.yml', stringify(ACTION));
  for (const [index, text] of [...WORKFLOWS, stringify(steps)].entries())
    box.put(`.github/workflows/${index}.yml`, text.replaceAll(USES, './'));
  await shell(box, 'git init -q');
  expect(spawnSync('actionlint', { cwd: box.workspace, encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' });
});
