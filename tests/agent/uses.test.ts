import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { listAnswerPaths } from '../../scripts/agent/answer-paths.ts';
import { requireConsent } from '../../scripts/consent/consent.ts';
import { deliver, planDelivery, uninstall } from '../../scripts/delivery/deliver.ts';
import { resolveAssignments } from '../../scripts/evals/cells.ts';
import { buildComparisonSpec } from '../../scripts/evals/compare/compare.ts';
import { resolveVersion } from '../../scripts/evals/compare/versions.ts';
import { buildPracticeSpec } from '../../scripts/evals/practice.ts';
import { openCaseSource } from '../../scripts/evals/prepare/cases.ts';
import { configureForTrials } from '../../scripts/evals/prepare/variants.ts';
import { layVariantFiles } from '../../scripts/evals/skipped.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { storeRows } from '../../scripts/lookup/stored-rows.ts';
import { deliveredEntries } from '../../scripts/runner/delivered.ts';
import { configureRun } from '../../scripts/runner/run-config.ts';
import { DEFAULTS } from '../../scripts/workspace/options.ts';
import { scanUses } from '../../scripts/workspace/uses.ts';
import { answerRows, examFiles, makeRows, PAST_ROWS, rowFiles } from '../support/exam.ts';
import { briefOf, definitionOf, suiteOf, UNSCORED } from '../support/greeter.ts';
import { createLab } from '../support/lab.ts';
import { put } from '../support/pack.ts';
import { holds } from '../support/property.ts';
import { openLab } from '../support/scratch.ts';
import { cloneOf, IN_PROJECT, openTeam } from '../support/team.ts';

const calling = (...names) => ({ uses: names, tools: names.map((name) => `Agent(${name})`) });
const add = ({ root }, name, brief = {}, files = {}) => createLab(root, { name, suite: UNSCORED, brief, files });
const rewrite = (lab, body) => lab.put('agent.md', definitionOf(lab.agent.name, {}, body));
const mockOf = (...tools) => ({
  'evals/mocks/tracker.yaml': stringify({ tools: tools.map(([name, reply]) => ({ name, replies: [{ reply }] })) }),
});
const joinFiles = (loaded) =>
  configureForTrials(loaded, 'claude')
    .files.map(({ content }) => content)
    .join('\n');

async function ship(lab) {
  lab.approve();
  await lab.validate();
  await deliver(planDelivery(lab.agent));
}

test('the hooks read `uses` as a YAML parser does', () => {
  const names = fc.uniqueArray(fc.stringMatching(/^[a-z][a-z0-9]{0,20}(-[a-z0-9]{1,9})?$/), { maxLength: 8 });
  const style = fc.record({
    collectionStyle: fc.constantFrom('flow', 'block'),
    defaultStringType: fc.constantFrom('PLAIN', 'QUOTE_DOUBLE'),
    indentSeq: fc.boolean(),
  });
  holds(fc.tuple(names, style), ([uses, options]) => {
    const line = `uses: ${options.collectionStyle === 'block' && uses.length > 0 ? '# not this\n' : ''}`;
    const list = stringify(uses, options).replace(/^(?=.)/gm, options.indentSeq ? '  ' : '');
    const text = options.collectionStyle === 'flow' ? list.replace(/\n(?=.)/g, '\n ') : list;
    expect(scanUses(`---\nname: a\n${line}${text}tools: [b]\n---\nuses: [c]\n`)).toEqual(uses);
  });
});

test.for([
  ['an unknown name', calling('nobody'), {}, /greeter.*no agent or skill "nobody". Name one of labeler/, '- nobody'],
  ['itself', calling('greeter'), {}, /greeter uses greeter/, '- greeter'],
  ['a circle', calling('labeler'), calling('greeter'), /greeter uses labeler uses greeter/, '- greeter'],
  ['no tool for the call', { uses: ['labeler'], tools: ['Agent(Explore)'] }, {}, /Add Agent\(labeler\)/, '- labeler'],
  ['a grant without `uses`', { tools: ['Agent(labeler)'] }, {}, /Add `uses: \[labeler\]`/, '- Agent(labeler)'],
  ['a standalone agent', calling('labeler'), { target: 'standalone' }, /labeler is standalone/, '- labeler'],
  ['one for another host', calling('labeler'), { hosts: ['codex'] }, /not built for claude/, '- labeler'],
  ['another host', { ...calling('labeler'), hosts: ['claude', 'codex'] }, {}, /Only on claude/, 'uses:'],
])('lint refuses %s, at its line', ([, brief, used, message, text]) => {
  const lab = openLab({ brief });
  const labeler = add(lab, 'labeler', used);
  const errors = lintAgent(lab.agent).findings.filter(({ severity }) => severity === 'error');
  expect(errors.map(({ file, message }) => `${file} ${message}`)).toEqual([expect.stringMatching(message)]);
  const [{ file, line }] = errors;
  const owner = file.startsWith(lab.agent.dir) ? lab : labeler;
  expect(owner.read('design-brief.md').split('\n')[line - 1].trim()).toBe(text);
});

test('a fourth nested agent is refused, and a main conversation is not one', () => {
  const lab = openLab({ brief: calling('two') });
  add(lab, 'two', calling('three'));
  add(lab, 'three', calling('four'));
  add(lab, 'four');
  expect(lab.load).toThrow('3 agents at most, and greeter uses two uses three uses four');
  lab.put('design-brief.md', briefOf('greeter', { ...calling('two'), target: 'standalone' }));
  expect(lab.load().used).toHaveLength(3);
});

test('a source that takes the call away, an unbuilt agent and another back end are refused', async () => {
  const lab = openLab({ brief: calling('labeler'), keys: { disallowedTools: 'Agent' } });
  const labeler = add(lab, 'labeler');
  expect(lab.load).toThrow('does not let the agent call it');
  rewrite(lab, 'You greet.');
  await expect(lab.validate({ backend: 'codex' })).rejects.toThrow('only on claude');
  rmSync(join(labeler.agent.dir, 'agent.md'));
  expect(lab.load).toThrow('/build labeler');
});

test('a change two agents down is stale, runs again, and is a new attempt; one to its suite is not', async () => {
  const lab = openLab({ files: examFiles({ brief: calling('labeler') }) });
  add(lab, 'labeler', calling('finder'));
  const finder = add(lab, 'finder', {}, mockOf(['find', 'Open.']));
  lab.respond = answerRows(() => true);
  lab.approve();
  expect((await lab.validate()).exam.attempts).toBe(1);
  finder.addToSuite('## Case six\n\n> Greet.\n\n- reply contains `ok`');
  expect(lab.standing()).toBe('ship');

  rewrite(finder, 'You find nothing.');
  expect(lab.standing()).toBe('stale');
  expect(await lab.validate()).toMatchObject({ exam: { attempts: 2 }, made: { agent: 45 } });
  finder.put(...Object.entries(mockOf(['find', 'Closed.']))[0]);
  expect(lab.standing()).toBe('stale');
  expect((await lab.validate()).exam.attempts).toBe(3);
});

test("the baseline has the same agents, and the caller's mock answers first", async () => {
  const lab = openLab({ suite: UNSCORED, brief: calling('labeler'), files: mockOf(['find', 'Mine.']) });
  add(lab, 'labeler', { tools: ['mcp__tracker'] }, mockOf(['find', 'Theirs.'], ['close', 'Done.']));
  const { tools } = openCaseSource(lab.load(), lab.dependencies().blobs).mocks.tracker;
  expect(tools).toMatchObject([
    { name: 'find', replies: [{ reply: 'Mine.' }, { reply: 'Theirs.' }] },
    { name: 'close', replies: [{ reply: 'Done.' }] },
  ]);
  const { run } = await lab.validate({ baseline: true });
  const baseline = run.spec.variants.find(({ role }) => role === 'baseline');
  expect(Object.keys(baseline.config.used.agents)).toEqual(['labeler']);
});

test("a used agent's real server and unapproved hook need consent", () => {
  const lab = openLab({ brief: calling('labeler') });
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'echo done' }] }] };
  add(lab, 'labeler', { tools: ['mcp__tracker'] }, { 'agent.md': definitionOf('labeler', { hooks }) });
  lab.approve();
  expect(() => requireConsent(lab.load())).toThrow(/mock labeler tracker.*echo done.*\/build labeler/s);
});

test("no trial gets a held-out row by way of a used agent's lookup, and the exam leaves out those in its files", async () => {
  const lab = openLab({ files: examFiles({ heldOut: 60, brief: calling('labeler') }) });
  const own = [{ Message: 'A secret about a lamp', Queue: 'billing' }];
  add(lab, 'labeler', { lookup: 2 }, rowFiles([...PAST_ROWS, ...makeRows('hidden', 2)], own));
  const given = joinFiles(lab.load());
  expect(given).toContain(PAST_ROWS[0].Message);
  expect(given).not.toMatch(/Parcel hidden|A secret about/);
  lab.respond = answerRows(() => true);
  lab.approve();
  expect((await lab.validate()).exam.total).toBe(58);
});

test("a practice row or a case does not find itself in a used agent's lookup, nor for a rival or the baseline", async () => {
  const [row, quoted, other] = [
    PAST_ROWS[0],
    { Message: 'The kettle that I ordered was charged twice', Queue: 'billing' },
    PAST_ROWS[5],
  ];
  const more = `## Case kettle\n\n> ${quoted.Message}\n\n- reply contains \`ok\`\n`;
  const files = { ...examFiles({ brief: calling('labeler'), more }), ...rowFiles([row], makeRows('hidden', 40)) };
  const lab = openLab({ files });
  add(lab, 'labeler', { lookup: 2 }, rowFiles([row, quoted, other], []));
  const [loaded, dependencies] = [lab.load(), lab.dependencies()];
  const versions = ['baseline', 'model:haiku'].map((label) => resolveVersion(loaded, label, 'claude'));
  const compared = await buildComparisonSpec(loaded, versions, DEFAULTS, dependencies);
  const practice = await buildPracticeSpec(loaded, DEFAULTS, dependencies);
  const cells = [compared, practice].flatMap(resolveAssignments).flatMap((cell) => {
    const own = [row, quoted].find(({ Message }) => cell.testCase.user.turns[0].includes(Message));
    return own ? { cell, own } : [];
  });
  expect(cells).toHaveLength(7);
  for (const { cell, own } of cells) {
    const entry = layVariantFiles(cell, dependencies.blobs)['.claude/agent-files/labeler/lookup/examples.jsonl'];
    const shown = String(dependencies.blobs.read(entry));
    expect(shown).toContain(other.Message);
    expect(shown, cell.variant.label).not.toContain(own.Message);
  }
});

test('the sandbox hides the folders that a used agent is delivered to', () => {
  const lab = openLab({ brief: calling('labeler') });
  add(lab, 'labeler', { target: 'project', projects: ['../shop'], ...calling('finder') });
  add(lab, 'finder', { target: 'plugin', plugin: '../acme' });
  const folders = ['../shop', '../acme'].map((path) => join(lab.root, path));
  expect(listAnswerPaths({ agent: lab.agent })).toEqual(expect.arrayContaining(folders));
});

test("a row is wrong if it read itself in another copy of a used agent's lookup, but not for a longer one", async () => {
  const rows = [
    { Message: 'Say "late"', Queue: 'shipping' },
    { Message: 'I would like to have a new card', Queue: 'account' },
  ];
  const files = { ...examFiles({ brief: calling('labeler') }), ...rowFiles(rows, makeRows('hidden', 40)) };
  const lab = openLab({ files });
  add(lab, 'labeler', { lookup: 2 }, rowFiles([...rows, ...PAST_ROWS], []));
  lab.respond = ({ prompt }) => {
    const { Queue: answer } = rows.find(({ Message }) => Message === prompt);
    const input = answer === 'account' ? `${prompt}, and a new PIN` : prompt;
    return { reply: answer, calls: [{ name: 'Read', output: String(storeRows({ rows: [{ input, answer }] }).file) }] };
  };
  expect((await lab.practise()).practice.misses).toMatchObject([{ input: 'Say "late"', fault: 'read-answer' }]);
});

describe("revealed rows that are like a used agent's", () => {
  const toRow = (day) => ({
    Message: `The teapot that I ordered on ${day} May was charged twice, so please pay one of them back`,
    Queue: 'billing',
  });
  const heldOut = [...makeRows('hidden', 39), toRow(3)];
  const isInstalled = (lab) => joinFiles(lab.load()).includes(toRow(4).Message);
  function open() {
    const lab = openLab({ files: { ...examFiles({ brief: calling('labeler') }), ...rowFiles(PAST_ROWS, heldOut) } });
    add(lab, 'labeler', { lookup: 2 }, rowFiles([...PAST_ROWS, toRow(4)], []));
    expect(isInstalled(lab)).toBe(false);
    return lab;
  }
  function reveal(lab) {
    const files = rowFiles([...PAST_ROWS, ...heldOut], makeRows('fresh', 40, 40));
    for (const [path, content] of Object.entries(files)) lab.put(path, content);
    expect(isInstalled(lab)).toBe(true);
  }

  test('keep their misses in the rate', async () => {
    const lab = open();
    lab.respond = answerRows(({ number }) => number >= 10);
    expect((await lab.validate()).exam).toMatchObject({ passed: 29, total: 40 });
    reveal(lab);
    expect((await lab.validate()).exam).toMatchObject({ passed: 69, total: 80 });
  });

  test('do not find their like when a stopped exam left them open, and their replies stand', async () => {
    const lab = open();
    await lab.validate({ exam: false });
    expect((await lab.validate({ maxCost: 0.05, concurrency: 1 })).exam.missing).toBeGreaterThan(0);
    reveal(lab);
    const skipped = [];
    lab.respond = (call) => {
      if (call.prompt.includes('teapot')) skipped.push('.claude/agent-files/labeler/lookup/skipped.json' in call.tree);
      return answerRows(() => true)(call);
    };
    await lab.validate({ baseline: true });
    await lab.validate({ baseline: true });
    expect(skipped).toEqual([true, true]);
  });
});

test("the workspace's version replaces the copy in a repository", async () => {
  const ann = openTeam().join('ann', { suite: UNSCORED, brief: calling('labeler') });
  add(ann, 'labeler', {}, { 'agent.md': definitionOf('labeler', {}, 'The new one.') });
  const copies = ['.claude/agents/old.md', '.claude/agent-files/labeler/docs/a.md'];
  for (const path of copies) put(join(ann.root, path), definitionOf('labeler', {}, 'The old one.'));
  ann.commit();
  ann.put(
    'evals/test-cases.md',
    suiteOf({ keys: `scores: false\nrepo: .\nref: "${ann.git('rev-parse', 'HEAD').trim()}"\n` }),
  );
  let paths: string[] = [];
  ann.respond = ({ tree }) => {
    paths = Object.keys(tree).filter((path) => !path.startsWith('.git/'));
  };
  await ann.validate();
  expect(paths.sort()).toEqual(
    ['agent-files/greeter/guard.cjs', 'agents/greeter.md', 'agents/labeler.md'].map((path) => `.claude/${path}`),
  );
});

test.each(['', 'plugins/acme/'])(
  'the plugin at /%s of a repository loses only its copy of the agent',
  async (folder) => {
    const ann = openTeam().join('ann', { suite: UNSCORED, brief: { target: 'plugin', plugin: '../acme' } });
    const kept = ['.claude-plugin/plugin.json', 'agents/other.md', 'skills/other/SKILL.md'];
    const copies = ['agents/greeter.md', 'agent-files/greeter/lookup/examples.jsonl', 'skills/greeter-wave/SKILL.md'];
    for (const path of [...kept, ...copies]) put(join(ann.root, folder, path), 'Text.');
    put(join(ann.root, folder, copies[0]), definitionOf('greeter', { skills: ['acme:greeter-wave'] }));
    ann.commit();
    const keys = `scores: false\nrepo: .\nref: "${ann.git('rev-parse', 'HEAD').trim()}"\n`;
    ann.put('evals/test-cases.md', suiteOf({ keys }));
    const { withheld } = ann.load().repository;
    expect([...kept, ...copies].filter((path) => withheld.has(folder + path))).toEqual(copies);
  },
);

test('deliver, status, verify and run follow the used agent, in a clone too', async () => {
  const team = openTeam();
  const ann = team.join('ann', { suite: UNSCORED, brief: { ...IN_PROJECT, ...calling('labeler') } });
  const labeler = add(ann, 'labeler', IN_PROJECT);
  await expect(ann.ship()).rejects.toThrow('It uses labeler, which is not delivered');
  expect(ann.status().next).toContain('/deliver labeler');
  await ship(labeler);
  await ann.ship();
  const load = () => deliveredEntries(ann.root)[0].load();
  const runnable = await load();
  expect(() => configureRun(runnable, { permission: 'read-only' })).toThrow('read-only');
  expect(() => configureRun(runnable, { permission: 'safe-edit' }, { backend: 'codex' })).toThrow('on codex');

  const bob = team.join('bob', cloneOf(ann));
  expect(bob.status()).toMatchObject({ verdict: 'ship', phase: 'delivered' });
  expect(bob.verify().json.ok).toBe(true);
  uninstall({ ...labeler.agent, dir: join(bob.root, 'generated-agents/labeler'), workspace: bob.root }, []);
  expect(bob.verify().text).toContain('greeter uses labeler, which is not delivered');

  ann.sit();
  rewrite(labeler, 'You label everything wrong.');
  await ship(labeler);
  expect(ann.status()).toMatchObject({ verdict: 'stale', next: expect.stringContaining('or in labeler') });
  expect(() => ann.deliver()).toThrow('Files changed');
  expect(ann.verify().json.agents[0].problems).toEqual([expect.stringContaining('labeler/agent.md was edited')]);
  await expect(load()).rejects.toThrow('has changed');
  expect(joinFiles(ann.load())).toContain('everything wrong');
  for (const version of ['shipped', 'git:HEAD']) {
    const { loaded } = resolveVersion(ann.load(), version, 'claude');
    expect(joinFiles(loaded)).toMatch(/^name: labeler/m);
    expect(joinFiles(loaded)).not.toContain('everything wrong');
  }
});

test('an agent is "ready to deliver" only once nothing else must come first', async () => {
  const lab = openLab({ suite: UNSCORED, brief: calling('labeler') });
  const labeler = add(lab, 'labeler');
  const advise = async (one = lab, more = {}) => (await one.validate(more)).text.split('\n')[1];
  expect(await advise()).toMatch(/^It passed its tests, but .*\/build greeter/);
  lab.approve();
  expect(await advise()).toMatch(/^It passed its tests, but .* it uses must be delivered/);
  await ship(labeler);
  expect(await advise()).toMatch(/^Ready to deliver/);
  lab.editSuite((suite) => suite.replace('reply contains `ok`', 'reply contains `o`'));
  expect(await advise()).toContain('/build greeter');

  const both = add(lab, 'both', { hosts: ['claude', 'codex'] });
  both.approve();
  expect(await advise(both)).toContain('other hosts');
  expect(await advise(both, { backend: 'codex' })).toMatch(/^Ready to deliver/);
});

test('a caller is not verified while the installed copy of a used agent is edited', async () => {
  const team = openTeam();
  const ann = team.join('ann', { suite: UNSCORED, brief: { ...IN_PROJECT, ...calling('labeler') } });
  await ship(add(ann, 'labeler', IN_PROJECT));
  await ann.ship();
  const bob = team.join('bob', cloneOf(ann));
  put(join(bob.root, '.claude/agents/labeler.md'), definitionOf('labeler', {}, 'You label everything wrong.'));
  expect(bob.verify().json.agents[0]).toMatchObject({
    name: 'greeter',
    ok: false,
    problems: [expect.stringMatching(/^greeter uses labeler\. .*labeler\.md was edited after delivery/)],
  });
});

test('deliver refuses a caller that would look elsewhere, or would find an edited copy', async () => {
  const lab = openLab({ suite: UNSCORED, brief: calling('labeler') });
  await ship(add(lab, 'labeler', IN_PROJECT));
  await expect(ship(lab)).rejects.toThrow('Give it `target: user`');
  lab.put('design-brief.md', briefOf('greeter', { ...IN_PROJECT, ...calling('labeler') }));
  put(join(lab.root, '.claude/agents/labeler.md'), definitionOf('labeler', {}, 'Edited.'));
  await expect(ship(lab)).rejects.toThrow('was edited or removed');
});
