import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { bash, converse, delegate } from '../support/conversation.ts';
import { definitionOf, putGreeter, UNSCORED } from '../support/greeter.ts';
import { play } from '../support/model.ts';
import { sandbox } from '../support/scratch.ts';

const VALIDATE = 'validate greeter --json --no-baseline --case one';

test("a trial and its judge use the user's model, effort and key helper, and the shell finds no secret", async () => {
  const box = await sandbox();
  putGreeter(box, { brief: { tools: ['Bash', 'Grep'] } });
  const env = {
    HTTPS_PROXY: box.model.url.replace('//', '//me:HIDDEN-proxy@'),
    NO_PROXY: '127.0.0.1',
    AZURE_CLIENT_SECRET: 'HIDDEN-azure',
    AZURE_FEDERATED_TOKEN_FILE: box.path('../token'),
  };
  box.put('../home/.claude/settings.json', { model: 'opus', effortLevel: 'low', env });
  box.put('.claude/settings.local.json', { model: 'haiku', apiKeyHelper: 'sh key.sh' });
  box.put('../token', 'HIDDEN-file');
  box.put('key.sh', 'echo "$VAULT_KEY"');
  const grep = { tool: 'Grep', input: { pattern: 'VAULT_KEY', path: box.env.TMPDIR, output_mode: 'content' } };
  const steps = [bash(`env; cat ${box.root}/token; grep -rh VAULT_KEY ${box.env.TMPDIR} -D skip`), grep, 'ok'];
  box.model.respond = (request) => (request.schema ? undefined : play({ 'number one': steps }, request));

  const { stderr } = await box.agentspawn(VALIDATE, { env: { ANTHROPIC_API_KEY: undefined, VAULT_KEY: 'HIDDEN-key' } });
  const [trial, judge] = [false, true].map((isJudge) =>
    box.model.requests.findLast(({ schema }) => Boolean(schema) === isJudge),
  );
  expect(trial.body).toMatchObject({ model: expect.stringContaining('haiku'), output_config: { effort: 'low' } });
  expect([trial, judge].map(({ headers }) => headers['x-api-key'])).toEqual(['HIDDEN-key', 'HIDDEN-key']);
  expect(trial.results[0]).toContain('SANDBOX_RUNTIME=1');
  expect(trial.raw + stderr).not.toContain('HIDDEN');
  expect(stderr).toContain(
    `Calls to ${trial.model} are billed to the API key of apiKeyHelper (from .claude/settings.local.json), through 127.0.0.1.`,
  );
});

test.for([
  [{ CLAUDE_CODE_SUBAGENT_MODEL: 'haiku' }, undefined, 'opus'],
  [{ CLAUDE_CODE_SUBAGENT_MODEL: 'haiku', CLAUDE_CODE_SUBAGENT_MODEL_FORCE: '1' }, 'sonnet', 'haiku'],
  [{ CLAUDE_CODE_SUBAGENT_MODEL_FORCE: 'true' }, 'sonnet', 'opus'],
])('with %j, an agent whose model is %s runs on %s, in a trial as in use', async ([env, model, expected]) => {
  const box = await sandbox();
  box.put('../home/.claude/settings.json', { model: 'opus', env });
  putGreeter(box, { brief: { model }, suite: UNSCORED });
  const { json } = await box.agentspawn(VALIDATE);
  box.put('.claude/agents/copy.md', definitionOf('copy', { model: model ?? 'inherit' }));
  await converse(box).say('Greet.', [delegate('copy')]);
  const models = box.model.requests.filter(({ inSubagent }) => inSubagent).map((request) => request.model);
  expect([...models, ...json.environment.models]).toEqual(Array(3).fill(expect.stringContaining(expected)));
  expect(json.warnings.join().includes('_FORCE')).toBe('CLAUDE_CODE_SUBAGENT_MODEL_FORCE' in env);
});

test('when Claude Code falls back to an older model, the result names the one that answered', async () => {
  const box = await sandbox();
  putGreeter(box, { suite: UNSCORED });
  box.model.respond = ({ model }) => (model === box.model.requests[0].model ? { status: 404 } : 'ok');
  const { json } = await box.agentspawn(VALIDATE);
  expect([json.cases[0].status, json.environment.models]).toEqual(['passed', [box.model.requests.at(-1).model]]);
});

test.for([
  ['BEDROCK', '/model/my-model/invoke'],
  ['VERTEX', '/models/my-model:'],
  ['FOUNDRY', '"model":"my-model"'],
])('%s is reached with the certificate and the model override of the settings', async ([cloud, sent]) => {
  const box = await sandbox();
  putGreeter(box, { suite: UNSCORED });
  const openssl =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', openssl.split(' '), { cwd: box.workspace, stdio: 'ignore' });
  const requests = [];
  const server = createServer({ key: box.read('key.pem'), cert: box.read('cert.pem') }, async (request, response) => {
    requests.push(request.url + (await text(request)));
    response.writeHead(400, { connection: 'close' }).end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  box.beforeClose.push(() => server.close());
  const env = {
    [`CLAUDE_CODE_USE_${cloud}`]: '1',
    [`CLAUDE_CODE_SKIP_${cloud}_AUTH`]: '1',
    [`ANTHROPIC_${cloud}_BASE_URL`]: `https://127.0.0.1:${server.address().port}`,
    NODE_EXTRA_CA_CERTS: box.path('cert.pem'),
    AWS_REGION: 'us-east-1',
    AWS_EC2_METADATA_DISABLED: 'true',
    CLOUD_ML_REGION: 'us-east5',
    ANTHROPIC_VERTEX_PROJECT_ID: 'dummy',
  };
  box.put('../home/.claude/settings.json', {
    model: 'claude-haiku-5-5',
    modelOverrides: { 'claude-haiku-5-5': 'my-model' },
    env,
  });
  const { stderr } = await box.agentspawn(VALIDATE);
  expect(requests.some((request) => request.includes(sent))).toBe(true);
  expect(stderr).toMatch(new RegExp(`Calls to claude-haiku-5-5 are billed to your .*${cloud}`, 'i'));
  expect(box.model.requests).toEqual([]);
});

test("validate and doctor leave a conversation's sandbox, and name the setting when they cannot", async () => {
  const box = await sandbox({ pack: true });
  putGreeter(box, { suite: UNSCORED });
  box.put('../home/.claude/settings.json', { sandbox: { enabled: true } });
  const commands = [VALIDATE, 'doctor'].flatMap((args) => [`agentspawn ${args}`, `echo | agentspawn ${args}`]);
  const { results } = await converse(box).say(
    'Check it.',
    commands.map((command) => bash(command)),
  );
  expect(results).toEqual([
    expect.stringContaining('one: passed'),
    expect.stringMatching(/^Exit code 2.*"agentspawn validate \*" to sandbox.excludedCommands/s),
    expect.stringMatching(/^ok +node/),
    expect.stringMatching(/^Exit code 2.*"agentspawn doctor \*" to sandbox.excludedCommands/s),
  ]);
});
