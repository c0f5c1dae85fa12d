import { appendFileSync, chmodSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test, vi } from 'vitest';
import { planDelivery, uninstall } from '../../scripts/delivery/deliver.ts';
import { adviseOnSharing } from '../../scripts/delivery/repository.ts';
import schema from '../../scripts/formats/schemas/evidence.json';
import { answerRows, examFiles } from '../support/exam.ts';
import { putGreeter } from '../support/greeter.ts';
import { put } from '../support/pack.ts';
import { cloneOf, IN_PROJECT, openTeam } from '../support/team.ts';

const OWN = 'generated-agents/greeter';
const [EVIDENCE, KEYS, INSTALLED] = [
  `${OWN}/evidence.json`,
  'generated-agents/trusted-keys',
  '.claude/agents/greeter.md',
];
const MOCK = 'format: 1\ntools:\n  search:\n    description: Finds.\n    replies:\n      - reply: none\n';

async function shipRouter(team = openTeam()) {
  const files = { ...examFiles({ brief: IN_PROJECT }), 'docs/tone.md': 'Be warm.\n', 'evals/fixture/a.txt': 'a\n' };
  const ada = Object.assign(team.join('ada', { files }), { respond: answerRows(() => true) });
  await ada.ship();
  return ada;
}

const append = (file) => appendFileSync(file, '\nmore\n');
const create = (file) => put(file, MOCK);
const replace = (from, to) => (file) => put(file, readFileSync(file, 'utf8').replace(from, to));

test('each change fails, and names the file and the fix', async () => {
  const ada = await shipRouter();
  const changes = [
    [`${OWN}/agent.md`, append, 'was edited'],
    [`${OWN}/design-brief.md`, append, 'was edited'],
    [`${OWN}/docs/tone.md`, rmSync, 'was removed'],
    [`${OWN}/docs/tone.md`, (file) => chmodSync(file, 0o755), 'was edited'],
    [`${OWN}/skills/new/SKILL.md`, create, 'was added'],
    [`${OWN}/evals/test-cases.md`, append, 'was edited'],
    [`${OWN}/evals/mocks/tracker.yaml`, create, 'was added'],
    [`${OWN}/evals/fixture/a.txt`, append, 'was edited'],
    [`${OWN}/evals/held-out.bin`, append, 'was edited'],
    [INSTALLED, append, 'was edited'],
    [INSTALLED, rmSync, 'was installed, and is missing'],
    ['.claude/agent-files/greeter/docs/more.md', create, 'was added'],
    [EVIDENCE, replace('"passed": 40', '"passed": 41'), 'was edited after it was signed'],
    [EVIDENCE, append, 'was edited after it was signed'],
    [EVIDENCE, replace('"format": 1', '"format": 2'), 'has a newer format'],
    [EVIDENCE, (file) => put(file, '{}'), "is not agentspawn's"],
    [EVIDENCE, rmSync, 'is missing'],
  ];
  for (const [path, change, found] of changes) {
    change(join(ada.root, path));
    const { exit, json } = ada.verify();
    expect([exit, json.agents[0].problems]).toEqual(['no', [expect.stringContaining(`${path} ${found}`)]]);
    expect(json.agents[0].problems[0]).toMatch(/agentspawn|Remove it/);
    ada.git('checkout', '.');
    ada.git('clean', '-fd');
    expect(ada.verify().exit).toBe('fine');
  }
});

test("another agent's evidence and an untrusted signer fail, and --keys alone decides who is trusted", async () => {
  const ada = await shipRouter();
  const base = put(join(ada.home, 'base-keys'), '# Nobody yet\n');
  expect(ada.verify({ keys: base })).toMatchObject({ exit: 'no', text: expect.stringContaining(`not in ${base}`) });
  put(base, `\uFEFF${readFileSync(join(ada.root, KEYS), 'utf8').trim()} Ada's laptop\r\n`);
  rmSync(join(ada.root, KEYS));
  expect([ada.verify().exit, ada.verify({ keys: base }).exit]).toEqual(['no', 'fine']);
  expect(() => ada.verify({ keys: `${base}-gone` })).toThrow('There is no file');

  cpSync(ada.agent.dir, `${ada.agent.dir}-two`, { recursive: true });
  expect(ada.verify({ keys: base }).text).toContain(
    'greeter-two/evidence.json is the evidence of another agent, greeter',
  );
});

test('a later no-ship on the same files fails, also where its seal cannot be checked', async () => {
  const ada = await shipRouter();
  ada.respond = () => 'no';
  await ada.validate({ fresh: true });
  for (const state of [join(ada.home, 'state'), join(ada.home, 'other')]) {
    vi.stubEnv('XDG_STATE_HOME', state);
    expect(ada.verify()).toMatchObject({ exit: 'no', text: expect.stringContaining('claude.json says no-ship') });
    expect(ada.status().phase).toBe('validate');
  }
});

test('a clone, a worktree and a checkout with CRLF pass, and see the agent as delivered', async () => {
  const team = openTeam();
  const ada = await shipRouter(team);
  const checkouts = {
    clone: cloneOf(ada),
    worktree: { checkOut: (_, dir) => ada.git('worktree', 'add', dir) },
    crlf: cloneOf(ada, '-c', 'core.autocrlf=true'),
  };
  for (const [name, checkout] of Object.entries(checkouts)) {
    const person = team.join(name, checkout);
    expect(person.read('evidence.json').includes('\r\n')).toBe(name === 'crlf');
    expect(person.verify()).toMatchObject({
      exit: 'fine',
      json: { agents: [{ name: 'greeter', ok: true, problems: [] }] },
    });
    expect(person.status()).toMatchObject({ phase: 'delivered', verdict: 'ship', installs: [], suiteChanges: [] });
  }
});

test('an agent in design is skipped, one with source needs evidence, and nothing to verify is no pass', async () => {
  const ada = openTeam().join('ada', { source: false });
  expect(ada.verify()).toMatchObject({
    exit: 'no',
    text: expect.stringMatching(/skipped.*\nThere is no agent to verify/),
  });
  putGreeter({ put: (path, content) => put(join(ada.root, path), content) });
  expect(ada.verify()).toMatchObject({ exit: 'no', text: expect.stringContaining('evidence.json is missing') });
  await ada.ship();
  expect(ada.verify()).toMatchObject({
    exit: 'fine',
    text: expect.stringContaining("user's claude folder is not verified"),
  });
});

test('the file fits its schema, holds nothing private, and is the same when delivered again', async () => {
  const ada = await shipRouter();
  const text = ada.read('evidence.json');
  const fitsSchema = new Ajv().compile(schema);
  expect([fitsSchema(JSON.parse(text)), fitsSchema.errors]).toEqual([true, null]);
  expect(text).toMatch(/^ +\{"id":"three","status":"passed".*\},$/m);
  for (const secret of [ada.root, ada.home, 'Greet number', 'PRIVATE', '"at"']) expect(text).not.toContain(secret);
  expect(statSync(join(ada.home, 'state/agentspawn/signing-key')).mode & 0o777).toBe(0o600);
  expect(ada.git('ls-files')).not.toContain('.agentspawn');

  await ada.validate();
  rmSync(join(ada.root, EVIDENCE));
  await ada.deliver();
  expect(ada.git('status', '--porcelain')).toBe('');

  uninstall(ada.agent, []);
  expect(existsSync(join(ada.root, EVIDENCE))).toBe(false);
});

test('nobody is told to commit a folder that git ignores', () => {
  const ada = openTeam().join('ada');
  expect(adviseOnSharing(ada.agent)).toContain('commit generated-agents/');
  ada.put('../../.gitignore', '/generated-agents/*');
  expect(adviseOnSharing(ada.agent)).toContain('Git ignores this folder');
});

test('an empty .git above the workspace is no repository, so the key is not inside one', async () => {
  const team = openTeam();
  mkdirSync(join(team.root, '.git'));
  const ada = team.join('ada', { checkOut: () => undefined, name: 'greeter' });
  ada.approve();
  await ada.validate();
  await ada.deliver();
  expect(ada.status().phase).toBe('delivered');
});

test("a user's own evidence.json is kept, and a private key never lands in the repository", async () => {
  const ada = openTeam().join('ada', { files: { 'evidence.json': '{"mine":true}' } });
  await ada.ship();
  expect(planDelivery(ada.agent).warnings).toEqual([expect.stringContaining("is not agentspawn's")]);
  uninstall(ada.agent, []);
  expect(ada.read('evidence.json')).toBe('{"mine":true}');

  rmSync(join(ada.root, EVIDENCE));
  vi.stubEnv('XDG_STATE_HOME', join(ada.root, 'state'));
  await expect(ada.ship()).rejects.toThrow('would be inside the repository');
  expect(existsSync(join(ada.root, 'state/agentspawn/signing-key'))).toBe(false);
});
