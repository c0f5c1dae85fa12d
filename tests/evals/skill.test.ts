import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hashCode } from '../../scripts/agent/code.ts';
import { validateAndRecord } from '../../scripts/api/validate.ts';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { howToStart } from '../../scripts/delivery/manuals.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { configureAgent } from '../../scripts/render/config.ts';
import { renderPage } from '../../scripts/report/html/validation-page.ts';
import { renderJson } from '../../scripts/report/json.ts';
import { agentAt, fingerprint, sourceFiles } from '../../scripts/workspace/agent.ts';
import { examFiles, parseRow } from '../support/exam.ts';
import { briefOf, definitionOf, PROMPT } from '../support/greeter.ts';
import { memoryDependencies, memoryStorages } from '../support/memory.ts';
import { ROOT } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';
import { LOAD, skillOf, TRIGGERS } from '../support/skill.ts';

const chosen = (reply = 'ok', call = LOAD) => ({ reply, calls: [call] });
const withExam = (options) => skillOf({ files: examFiles({ brief: { kind: 'skill' }, ...options }) });

test("a skill's source is its whole folder, without our own files", () => {
  const ours = ['notes/a.md', '.agentspawn/a', '.env', 'README.md', 'MAINTENANCE.md', 'evidence.json', 'agent.md'];
  const files = Object.fromEntries([...ours, 'LICENSE.txt', 'assets/notes/README.md'].map((path) => [path, 'Text.']));
  expect(sourceFiles(openLab(skillOf({ files })).agent)).toEqual([
    'SKILL.md',
    'LICENSE.txt',
    'assets/notes/README.md',
    'references/words.md',
  ]);
});

test.each([
  [{ keys: { name: 'Greeter' } }, 'lower-case'],
  [{ keys: { name: 'other' } }, 'name: greeter'],
  [{ keys: { description: '' } }, '`description` must be text'],
  [{ keys: { description: 'x'.repeat(1025) } }, 'limit is 1024'],
  [{ keys: { compatibility: 'x'.repeat(501) } }, 'limit is 500'],
  [{ keys: { metadata: { version: 1 } } }, '`metadata` maps'],
  [{ keys: { tools: 'Read' } }, 'no key `tools`'],
  [{ keys: { 'allowed-tools': 'Read Bash' } }, 'grants Bash'],
  [{ keys: { 'disable-model-invocation': true } }, 'cannot choose'],
  [
    { files: { 'SKILL.md': definitionOf('greeter', {}, 'See [it](references/gone.md).') } },
    'no file references/gone.md',
  ],
  [{ files: { 'SKILL.md': definitionOf('greeter', {}, 'Line.\n'.repeat(501)) } }, '501 lines'],
  [{ brief: { target: 'standalone' } }, 'cannot be standalone'],
  [{ files: { 'design-brief.md': briefOf().replace('tier:', 'kind:\n  skill\ntier:') } }, 'on one line'],
])('lint refuses a faulty skill (%#)', (options, message) => {
  const { findings } = lintAgent(openLab(skillOf(options)).agent);
  expect(findings).toContainEqual(
    expect.objectContaining({ severity: 'error', message: expect.stringContaining(message) }),
  );
});

test('a skill is installed as it was written, and a Windows file like a clean one', () => {
  const text = `---\n# Ours.\nname: greeter\ndescription: "${'é'.repeat(1024)}"\nlicense: MIT\n---\n${PROMPT}\n`;
  const lab = openLab(skillOf({ files: { 'SKILL.md': `\uFEFF${text.replaceAll('\n', '\r\n')}` } }));
  expect(lintAgent(lab.agent).findings).toEqual([]);
  const { files } = configureAgent(lab.load(), 'codex', { target: 'project' });
  expect(files.map(({ path, content }) => [path, String(content)])).toEqual([
    ['.codex/skills/greeter/SKILL.md', text],
    ['.codex/skills/greeter/references/words.md', 'Say ahoy.'],
  ]);
});

test('the commands that a skill runs as it loads need consent', () => {
  const lab = openLab(skillOf({ files: { 'SKILL.md': definitionOf('greeter', {}, 'It is !`date`.') } }));
  expect(Object.keys(hashCode(lab.load().source))).toEqual(['a command in SKILL.md: date']);
});

test.each([
  ['claude', 'ship', LOAD],
  ['claude', 'no-ship', { name: 'Glob' }],
  ['claude', 'no-ship', { ...LOAD, denied: true }],
  ['claude', 'no-ship', { name: 'Skill', input: { skill: 'greeter-two' } }],
  ['gemini', 'ship', { name: 'Skill', input: { name: 'greeter' } }],
  [
    'codex',
    'ship',
    { name: 'Bash', input: { command: 'cd .codex/skills/greeter && cat SKILL.md' }, output: definitionOf() },
  ],
  ['codex', 'no-ship', { name: 'Bash', input: { command: 'cat skills/greeter/SKILL.md' }, output: 'No such file' }],
  [
    'codex',
    'no-ship',
    { name: 'Bash', input: { command: 'cat .codex/skills/greeter-two/SKILL.md' }, output: definitionOf() },
  ],
  ['cursor', 'incomplete', LOAD],
])('right answers on %s are %s after the call %j', async (backend, verdict, call) => {
  const lab = Object.assign(openLab(skillOf()), { respond: () => chosen('ok', call) });
  expect((await lab.validate({ backend })).verdict).toBe(verdict);
});

test('every view keeps "not chosen" apart from "chosen and wrong"', async () => {
  const lab = openLab(skillOf({ more: TRIGGERS }));
  lab.respond = ({ prompt }) => (prompt.includes('one') ? 'ok' : chosen(prompt.includes('two') ? 'No.' : 'ok'));
  const result = await lab.validate();
  expect(result.choices).toEqual({ chosenAndRight: 3, chosenAndWrong: 1, notChosen: 1 });
  expect(result.cases.slice(0, 2)).toMatchObject([
    { failures: ['not chosen'], trials: [{ chosen: false }] },
    { failures: ['reply contains `ok`'], trials: [{ chosen: true }] },
  ]);
  expect(result.triggers.map(({ picked }) => picked)).toEqual([true, true]);
  for (const view of [result.text, renderPage(result.run, 'validate')])
    expect(view).toMatch(
      /Case one failed: Not chosen.*Case two failed: Chosen and wrong.*1 chosen and wrong, 1 not chosen/s,
    );
  expect(result.text).toContain('the skill was wrongly picked for "Count the spoons."');

  lab.respond = () => chosen();
  expect((await lab.validate({ fresh: true })).cases[0].status).toBe('failed');
});

test.for([true, false])('when the triggers are right (%s), delivery says that it can be picked', async (isPicked) => {
  const lab = openLab(skillOf({ more: TRIGGERS }));
  lab.respond = ({ prompt }) => (prompt.includes('number') || (isPicked && prompt.includes('aunt')) ? chosen() : 'ok');
  lab.approve();
  await lab.validate();
  expect(howToStart(planDelivery(lab.agent).ready).includes('let it be picked')).toBe(isPicked);
});

test('an edge case may be answered without the skill, and the report says that it was', async () => {
  const lab = openLab(
    skillOf({ more: '## Case spoons\n\n- kind: edge\n\n> Count the spoons.\n\n- reply contains `ok`\n' }),
  );
  lab.respond = ({ prompt }) => (prompt.includes('spoons') ? 'ok' : chosen());
  const { verdict, text } = await lab.validate();
  expect([verdict, text]).toEqual(['ship', expect.stringContaining('not chosen in: spoons')]);
});

test.each([
  ['', undefined],
  ['## Baseline\n\n> Greet people.\n', 'Greet people.\n'],
])('the baseline is the same conversation without the skill (%j)', async (more, instructions) => {
  const lab = Object.assign(openLab(skillOf({ more })), {
    respond: ({ variant }) => (variant.skill ? chosen() : 'ok'),
  });
  const { run, baseline, text } = await lab.validate({ baseline: true });
  const [own, bare] = run.spec.variants;
  expect([bare.files, bare.config]).toEqual([{}, { ...own.config, instructions }]);
  expect([baseline.ties, text]).toEqual([5, expect.stringContaining('does not clearly beat the baseline')]);
  expect(lintAgent(lab.agent).findings).toEqual([]);
});

test("the exam does not count the bare model's right answers", async () => {
  const lab = openLab(withExam());
  lab.respond = ({ prompt }) => {
    const row = parseRow(prompt);
    if (!row) return chosen();
    return row.label === 'billing' ? row.label : chosen(row.number === 1 ? row.wrong : row.label);
  };
  const { verdict, exam, text } = await lab.validate();
  expect([verdict, exam.passed, exam.choices]).toEqual([
    'no-ship',
    29,
    { chosenAndRight: 29, chosenAndWrong: 1, notChosen: 10 },
  ]);
  expect(text).toContain('Of 40 rows: 29 chosen and right, 1 chosen and wrong, 10 not chosen');
  const practice = await lab.practise();
  expect([practice.practice.choices.notChosen, practice.text]).toEqual([5, expect.stringContaining('not chosen, got')]);
});

test('signed evidence carries the choices, so a teammate runs nothing again', async () => {
  const lab = openLab(
    skillOf({ files: examFiles({ brief: { kind: 'skill', target: 'project', projects: ['.'] }, more: TRIGGERS }) }),
  );
  lab.respond = ({ prompt }) => (/spoons|hidden1 /.test(prompt) ? 'ok' : chosen(parseRow(prompt)?.label));
  lab.approve();
  const { choices, triggers, exam } = await lab.validate();
  await deliver(planDelivery(lab.agent));
  lab.storages = memoryStorages();
  expect(await lab.validate()).toMatchObject({
    verdict: 'ship',
    calls: 0,
    choices,
    triggers,
    exam: { choices: exam.choices },
  });
});

test('compare can leave out a section, or take the skill from git', async () => {
  const lab = openLab(skillOf({ files: { 'SKILL.md': definitionOf('greeter', {}, 'Greet.\n\n## Tone\n\nBe warm.') } }));
  const script = 'git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm first';
  execFileSync('sh', ['-ec', script], { cwd: lab.root });
  const seen = {};
  lab.respond = ({ variant, instructions }) => {
    seen[variant.label] = instructions;
  };
  const { run } = await lab.compare({ with: ['without:tone', 'git:HEAD', 'baseline'] });
  const [current, , committed, baseline] = run.spec.variants;
  expect(committed.identity).toBe(current.identity);
  expect([seen.current, seen['without:tone']].map((text) => text.match(/Greet\.|Be warm/g))).toEqual([
    ['Greet.', 'Be warm'],
    ['Greet.'],
  ]);
  expect(baseline.files).toEqual({});
});

test('tune may widen the description, but not past a `should not` trigger, and no other key', async () => {
  const lab = openLab(withExam({ practice: 60, more: TRIGGERS }));
  lab.respond = ({ prompt, instructions }) => {
    const row = parseRow(prompt);
    const isCovered = prompt.includes('spoons') ? /anything/ : row?.label === 'billing' ? /anything|bills/ : /greet/;
    return isCovered.test(instructions) ? chosen(row?.label) : (row?.label ?? 'ok');
  };
  const endings = ['someone about bills.\nlicense: MIT', 'someone, or for anything.', 'someone about bills.'];
  const asked = [];
  lab.propose = (document) => ({
    edits: [{ file: 'SKILL.md', old: 'someone.', new: endings[asked.push(document) - 1] }],
    why: 'It is not chosen.',
  });
  const { reasons, after, diff } = await lab.tune();
  expect(reasons).toEqual([
    expect.stringContaining('front matter'),
    'It breaks the trigger "should not: Count the spoons.".',
    undefined,
  ]);
  expect([after, diff]).toEqual([1, expect.stringContaining('+description: Use to greet someone about bills.')]);
  expect(asked[0].misses.map(({ outcome }) => outcome)).toEqual(Array(6).fill('not chosen'));
});

test('the release-notes example ships when its scripted answers are right', async () => {
  const lab = openLab();
  const agent = agentAt(lab.root, 'release-notes');
  cpSync(join(ROOT, 'reference/examples/release-notes'), agent.dir, { recursive: true });
  const answers = {
    PDF: '### New\n\n- You can download invoices as PDF.',
    XML: '### Action needed\n\n- Switch your exports from XML to CSV.',
    otter: '### Fixed\n\n- Express Checkout charges shipping once.',
    typescript: 'No changes for customers.',
    magpie: '### Fixed\n\n- Saved Lists opens when it is empty.',
    'gift cards': '### New\n\n- You can buy gift cards.',
  };
  lab.respond = ({ prompt }) => {
    const [, reply] = Object.entries(answers).find(([cue]) => prompt.includes(cue)) ?? [];
    return reply && chosen(reply, { name: 'Skill', input: { skill: agent.name } });
  };
  const { value, findings } = lintAgent(agent);
  const { run } = await validateAndRecord(
    value,
    lab.request({ fingerprint: fingerprint(agent) }),
    memoryDependencies(agent, lab),
  );
  const { verdict, triggers } = renderJson(run);
  expect([findings, verdict, triggers.map(({ picked }) => picked)]).toEqual([[], 'ship', [true, false, false]]);
});
