// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Claude Code's variables
import { chmodSync, cpSync, existsSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deliver, planDelivery, planUninstall, uninstall } from '../../scripts/delivery/deliver.ts';
import { agentAt } from '../../scripts/workspace/agent.ts';
import { readImport, readReceipt } from '../../scripts/workspace/evidence.ts';
import { listFiles } from '../../scripts/workspace/files.ts';
import { writeRecord } from '../../scripts/workspace/records.ts';
import { briefOf, definitionOf, suiteOf, UNSCORED } from '../support/greeter.ts';
import { openImportLab } from '../support/importing.ts';
import { LOAD } from '../support/skill.ts';

const AGENT = 'app/.claude/agents/greeter.md';
const WAVE = 'app/.claude/skills/wave';
const PROJECT = {
  [AGENT]: definitionOf('greeter', { tools: 'Read', skills: ['wave'] }).replaceAll('\n', '\r\n'),
  [`${WAVE}/SKILL.md`]: definitionOf('wave'),
  [`${WAVE}/run.sh`]: 'echo hi\n',
};

const snapshot = (dir) =>
  Object.fromEntries(
    listFiles(dir).map((path) => [
      path,
      [readFileSync(join(dir, path), 'hex'), statSync(join(dir, path)).mode & 0o100],
    ]),
  );
const remove = (agent) => uninstall(agent, planUninstall(agent));

async function imported(files, path) {
  const lab = openImportLab(files);
  rmSync(lab.agent.dir, { recursive: true });
  return { lab, json: await lab.run(path) };
}

async function pass(lab, brief = {}) {
  lab.put('design-brief.md', briefOf('greeter', { target: 'project', projects: ['app'], ...brief }));
  lab.put('evals/test-cases.md', suiteOf(UNSCORED));
  lab.approve();
  await lab.validate();
}

async function passed(files = {}) {
  const { lab } = await imported({ ...PROJECT, ...files }, AGENT);
  await pass(lab);
  return { lab, app: join(lab.root, 'app') };
}

test("a plugin's agent keeps its tools, model, skills and the files that they read", async () => {
  const keys = { tools: 'Grep, Bash(git log *)', model: 'haiku', skills: ['kit:wave'] };
  const { lab, json } = await imported(
    {
      'kit/.claude-plugin/plugin.json': '{"name": "kit"}',
      'kit/.mcp.json': '{}',
      'kit/agents/greeter.md': definitionOf(
        'greeter',
        keys,
        'Run "${CLAUDE_PLUGIN_ROOT}"/scripts/a.py. See ${CLAUDE_PLUGIN_ROOT}/gone.md and ${CLAUDE_PLUGIN_ROOT}/skills/wave/how.md.',
      ),
      'kit/scripts/a.py': 'import helper',
      'kit/scripts/helper.py': '',
      'kit/scripts/unused.py': '',
      'kit/skills/wave/SKILL.md': definitionOf('wave', {}, 'Read how.md and [this](../../shared/tone.md).'),
      'kit/skills/wave/how.md': 'So.',
      'kit/shared/tone.md': 'See ./words.txt.',
      'kit/shared/words.txt': 'Hi',
    },
    'kit/agents/greeter.md',
  );
  expect(lab.read('design-brief.md')).toMatch(
    /^tools: \[Grep, Bash\(git log \*\)\]\nmodel: haiku$.*^skills: \[wave\]$/ms,
  );
  expect(lab.read('agent.md')).toMatch(/"\$\{AGENT_DIR\}\/scripts\/a.py"\. .* \$\{AGENT_DIR\}\/skills\/wave\/how.md\./);
  expect(lab.read('skills/wave/SKILL.md')).toContain('Read how.md and [this](${AGENT_DIR}/docs/shared/tone.md).');
  expect(['docs', 'scripts'].flatMap((folder) => listFiles(lab.agent.dir, folder))).toEqual([
    'docs/shared/tone.md',
    'docs/shared/words.txt',
    'scripts/a.py',
    'scripts/helper.py',
  ]);
  expect(json.warnings).toEqual([
    expect.stringMatching(/gone.md, which was not found/),
    expect.stringContaining('.mcp.json'),
  ]);
});

test('an agent goes back into its plugin, whose skill stays, and uninstall gives the original back', async () => {
  const original = definitionOf('greeter', { tools: 'Read', skills: ['wave'] });
  const files = {
    'kit/.claude-plugin/plugin.json': '{"name": "kit"}',
    'kit/agents/greeter.md': original,
    'kit/skills/wave/SKILL.md': definitionOf('wave'),
  };
  const { lab } = await imported(files, 'kit');
  await pass(lab, { target: 'plugin', plugin: 'kit', projects: undefined });
  await deliver(planDelivery(lab.agent));
  expect(lab.text('kit/agents/greeter.md')).not.toBe(original);
  expect(lab.text('kit/skills/wave/SKILL.md')).toBe(definitionOf('wave'));
  remove(lab.agent);
  expect(lab.text('kit/agents/greeter.md')).toBe(original);
});

test("a project's own files and settings are named, and stay", async () => {
  const body = 'Follow docs/style.md, .claude/settings.json and .claude/skills/wave/run.sh.';
  const files = {
    [AGENT]: definitionOf('greeter', { skills: ['wave'] }, body),
    'app/docs/style.md': '',
    'app/.claude/settings.json': '{}',
  };
  const { lab, json } = await imported({ ...PROJECT, ...files }, AGENT);
  expect(lab.read('agent.md')).toContain('docs/style.md, .claude/settings.json and ${AGENT_DIR}/skills/wave/run.sh.');
  expect(json.warnings.join('\n')).toMatch(
    /lists no tools.*style.md, which was not copied.*settings.json, which was not/s,
  );
});

test('delivery retires the original skill, and uninstall gives all back, also after a second delivery', async () => {
  const { lab, app } = await passed();
  chmodSync(join(lab.root, WAVE, 'run.sh'), 0o755);
  const before = snapshot(app);
  for (const _round of [1, 2]) {
    await deliver(planDelivery(lab.agent));
    await deliver(planDelivery(lab.agent));
    expect([WAVE, 'app/.claude/skills/greeter-wave'].map((path) => existsSync(join(lab.root, path)))).toEqual([
      false,
      true,
    ]);
    remove(lab.agent);
    expect(snapshot(app)).toEqual(before);
  }
});

test.for([
  ['app/.claude/agents/other.md', definitionOf('other', { skills: 'wave' }), /other.md uses it/],
  ['.claude/commands/hi.md', 'Use the wave skill.', /hi.md uses it/],
  [`${WAVE}/run.sh`, 'echo bye\n', /edited/],
  [`${WAVE}/new.md`, 'New.', /edited/],
])('the original skill stays whole after a write to %s', async ([path, text, why]) => {
  const { lab } = await passed();
  lab.write(path, text);
  const before = snapshot(join(lab.root, WAVE));
  const plan = planDelivery(lab.agent);
  await deliver(plan);
  expect(plan.steps.find(({ action }) => action === 'leave').why).toMatch(why);
  expect(snapshot(join(lab.root, WAVE))).toEqual(before);
});

test('uninstall keeps an edited install, and says where its original is', async () => {
  const { lab } = await passed();
  await deliver(planDelivery(lab.agent));
  lab.write(AGENT, 'Mine.');
  const { why } = planUninstall(lab.agent).find(({ action }) => action === 'leave');
  remove(lab.agent);
  expect([lab.text(AGENT), lab.text(why.split('the original is ')[1])]).toEqual(['Mine.', PROJECT[AGENT]]);
});

test('a project that the brief drops gets its originals back', async () => {
  const { lab, app } = await passed();
  const before = snapshot(app);
  await deliver(planDelivery(lab.agent));
  await pass(lab, { target: 'user', projects: undefined });
  await deliver(planDelivery(lab.agent));
  expect(snapshot(app)).toEqual(before);
});

test("the first release's records open, and its original comes back", async () => {
  const { lab, app } = await passed();
  const before = snapshot(app);
  const { copies, original } = readImport(lab.agent);
  writeRecord(lab.agent, 'import', { copies, original: { ...original, file: join(lab.root, AGENT) } });
  await deliver(planDelivery(lab.agent));
  writeRecord(lab.agent, 'receipt', { ...readReceipt(lab.agent), replaced: undefined });
  remove(lab.agent);
  expect(snapshot(app)).toEqual(before);
});

test("a second checkout acts on its own originals, and never on the first's", async () => {
  const { lab, app } = await passed();
  const before = snapshot(app);
  await deliver(planDelivery(lab.agent));
  const delivered = snapshot(app);
  const second = join(lab.root, 'second');
  for (const path of ['app', 'generated-agents']) cpSync(join(lab.root, path), join(second, path), { recursive: true });
  remove(agentAt(second, 'greeter'));
  expect([snapshot(app), snapshot(join(second, 'app'))]).toEqual([delivered, before]);
  remove(lab.agent);
  await deliver(planDelivery(agentAt(second, 'greeter')));
  expect([snapshot(app), snapshot(join(second, 'app'))]).toEqual([before, delivered]);
});

const skillAt = (dir) => ({
  [`${dir}/SKILL.md`]: definitionOf('greeter', { 'allowed-tools': 'Grep' }, 'Read references/tone.md.'),
  [`${dir}/references/tone.md`]: 'Warm.\r\n',
  [`${dir}/README.md`]: 'About.',
  [`${dir}/evals/evals.json`]: JSON.stringify({ evals: [{ id: 1, prompt: 'Greet.', assertions: ['Greets.'] }] }),
});

test.for(['', '/SKILL.md'])(
  'a skill comes whole, with its tests and what it reads in its plugin (%#)',
  async (tail) => {
    const dir = 'kit/skills/greeter';
    const { lab, json } = await imported(
      {
        ...skillAt(dir),
        [`${dir}/references/more.md`]: 'See ../../../shared/a.md, and run ${CLAUDE_PLUGIN_ROOT}/scripts/b.sh.',
        'kit/.claude-plugin/plugin.json': '{"name": "kit"}',
        'kit/shared/a.md': 'A.',
        'kit/scripts/b.sh': 'true',
      },
      dir + tail,
    );
    expect(json).toMatchObject({ name: 'greeter', format: 'skill-creator', added: ['eval-1'], skipped: [] });
    expect(lab.read('design-brief.md')).toMatch(/^kind: skill$.*^tools: \[Read, Grep\]$/ms);
    expect(['references/tone.md', 'README.md', 'docs/shared/a.md', 'scripts/b.sh'].map(lab.read)).toEqual([
      'Warm.\r\n',
      'About.',
      'A.',
      'true',
    ]);
    expect(lab.read('references/more.md')).toBe('See ../docs/shared/a.md, and run ${CLAUDE_SKILL_DIR}/scripts/b.sh.');
  },
);

test.for(['greeter', 'Hello_There', 'linked'])(
  'a skill replaces its original (%s), and gives it back',
  async (folder) => {
    const dir = `app/.claude/skills/${folder === 'linked' ? 'greeter' : folder}`;
    const lab = openImportLab(skillAt(dir));
    rmSync(lab.agent.dir, { recursive: true });
    if (folder === 'linked') {
      renameSync(join(lab.root, dir), join(lab.root, 'elsewhere'));
      symlinkSync(join(lab.root, 'elsewhere'), join(lab.root, dir));
    }
    const before = snapshot(join(lab.root, dir));
    await lab.run(dir);
    lab.put('SKILL.md', definitionOf('greeter', {}, 'Better. Read references/tone.md.'));
    lab.respond = () => ({ reply: 'ok', calls: [LOAD] });
    await pass(lab, { kind: 'skill' });
    const plan = planDelivery(lab.agent);
    expect(plan.steps.filter(({ action }) => action === 'conflict')).toEqual([]);
    await deliver(plan);
    expect(lab.text('app/.claude/skills/greeter/SKILL.md')).toContain('Better.');
    expect(existsSync(join(lab.root, 'app/.claude/skills/Hello_There/SKILL.md'))).toBe(false);
    remove(lab.agent);
    expect(snapshot(join(lab.root, dir))).toEqual(before);
  },
);

test('a skill that is delivered under a new name leaves an original that an agent lists', async () => {
  const dir = 'app/.claude/skills/hello';
  const { lab } = await imported({ ...skillAt(dir), [AGENT]: definitionOf('other', { skills: 'hello' }) }, dir);
  lab.respond = () => ({ reply: 'ok', calls: [LOAD] });
  await pass(lab, { kind: 'skill', tools: ['Read', 'Grep'] });
  const steps = planDelivery(lab.agent).steps.filter(({ file }) => file.includes(dir));
  expect(steps).toMatchObject([{ action: 'leave', why: expect.stringContaining('uses it') }]);
});
