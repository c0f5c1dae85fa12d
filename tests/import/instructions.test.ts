import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadDesign } from '../../scripts/agent/load.ts';
import { findPredatedRows } from '../../scripts/agent/predated.ts';
import { create } from '../../scripts/cli/commands/new.ts';
import { COMMIT_COLUMNS } from '../../scripts/dataset/commit-rows.ts';
import { deliver, planDelivery, planUninstall, uninstall } from '../../scripts/delivery/deliver.ts';
import { readStatus } from '../../scripts/delivery/status.ts';
import { applyTuning } from '../../scripts/delivery/tuned.ts';
import { verifyAgent } from '../../scripts/delivery/verify.ts';
import { applyEdits } from '../../scripts/evals/tune/edits.ts';
import { parseBrief } from '../../scripts/formats/brief.ts';
import { hashBlob } from '../../scripts/formats/git.ts';
import { listImports, parseInstructions, readHead } from '../../scripts/formats/instructions.ts';
import { readSource } from '../../scripts/formats/source.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { lintUndatedLines } from '../../scripts/lint/undated-lines.ts';
import { deliveredEntries } from '../../scripts/runner/delivered.ts';
import { agentAt } from '../../scripts/workspace/agent.ts';
import { readProgress } from '../../scripts/workspace/phase.ts';
import { programPath } from '../../scripts/workspace/records.ts';
import { readTrustedKeys } from '../../scripts/workspace/signing.ts';
import { examFiles, parseRow, rowFiles } from '../support/exam.ts';
import { suiteOf, UNSCORED } from '../support/greeter.ts';
import { bugOf, createHistory, findBug, historySuiteOf, rowsOf } from '../support/history.ts';
import { openImportLab } from '../support/importing.ts';
import { instructionsBriefOf, RULES } from '../support/instructions.ts';
import { createLab } from '../support/lab.ts';
import { createRepository } from '../support/repository.ts';

const WINDOWS = `\uFEFF---\nowner: shop\n---\n${RULES}\n@docs/style.md\n`.replaceAll('\n', '\r\n');
const FILE = 'shop/CLAUDE.md';

function openShop(files = { [FILE]: WINDOWS }) {
  const lab = openImportLab(files);
  rmSync(lab.agent.dir, { recursive: true });
  return Object.assign(lab, { bring: (path = FILE, more = {}) => lab.run(path, { name: 'greeter', ...more }) });
}

async function pass(lab, text?, brief = {}) {
  lab.put('design-brief.md', instructionsBriefOf(brief, lab.agent.name));
  lab.put('evals/test-cases.md', suiteOf(UNSCORED));
  if (text) lab.put('instructions.md', text);
  lab.approve();
  for (const backend of brief.hosts ?? ['claude']) await lab.validate({ backend });
}

const planFor = (lab) => planDelivery(lab.agent).steps.find(({ file }) => file.endsWith(FILE));
const listFaults = (lab) => lintAgent(lab.agent).findings.filter(({ rule }) => rule === 'instructions');
const ship = (lab) => deliver(planDelivery(lab.agent));
const remove = (agent) => uninstall(agent, planUninstall(agent));

test.each([
  ['.claude/CLAUDE.md', 'file: .claude/CLAUDE.md'],
  ['AGENTS.md', 'hosts: [codex]'],
])('import keeps the bytes of %s, and fills in the project and its commit', async (path, line) => {
  const lab = openShop({});
  const shop = createRepository(join(lab.root, 'shop'));
  const written = shop.commit('Add rules', { [path]: WINDOWS });
  const head = shop.commit('Go on');
  await lab.bring(`shop/${path}`);
  expect(lab.read('instructions.md')).toBe(WINDOWS);
  const keys = ['kind: instructions', 'target: project', 'projects: [shop]', `as-of: ${written}`, line];
  expect(lab.read('design-brief.md').split('\n')).toEqual(expect.arrayContaining(keys));
  expect(lab.read('evals/test-cases.md')).toContain(`repo: shop\nref: ${head}\n`);
});

test('import refuses a file that trials could not stand for', async () => {
  const pack = { 'pack/bin/agentspawn': '', 'pack/templates/design-brief.md': '', 'pack/CLAUDE.md': RULES };
  const lab = openShop({ ...pack, 'shop/web/CLAUDE.md': RULES });
  createRepository(join(lab.root, 'shop')).commit('Start');
  await expect(lab.bring('shop/web/CLAUDE.md')).rejects.toThrow('below the top');
  await expect(lab.bring('pack/CLAUDE.md')).rejects.toThrow("agentspawn's own");
  await expect(lab.bring(FILE, { at: 'HEAD' })).rejects.toThrow('has no CLAUDE.md at HEAD');
  await pass(lab, RULES, { projects: ['pack'] });
  expect(() => planDelivery(lab.agent)).toThrow('is agentspawn itself');
});

test('a new one is scaffolded, and its source is due after approval', () => {
  const lab = openShop();
  create('greeter', { kind: 'instructions' });
  expect(lab.read('design-brief.md')).toMatch(/^kind: instructions$.*^target: project$.*rule:instructions\.md/ms);
  expect(lab.read('evals/test-cases.md')).not.toContain('Triggers');
  lab.put('design-brief.md', instructionsBriefOf());
  lab.put('evals/test-cases.md', suiteOf());
  lab.approve();
  expect(readProgress(lab.agent).next).toContain('Write instructions.md');
});

test.each([
  [{ target: 'user' }, 'belongs to a project'],
  [{ lookup: 4 }, 'cannot look up'],
  [{ hosts: ['cursor'] }, 'Remove cursor'],
  [{ kind: 'agent', 'as-of': 'uncommitted' }, 'only for `kind: instructions`'],
])('the brief refuses %j', (keys, message) => {
  expect(JSON.stringify(parseBrief('brief', instructionsBriefOf(keys), 'greeter').findings)).toContain(message);
});

test('lint refuses a fixture that would instruct the baseline, and warns of an import from outside', async () => {
  const lab = openShop();
  lab.put('design-brief.md', instructionsBriefOf());
  lab.put('instructions.md', `${RULES}@~/mine.md\n`);
  lab.put('evals/test-cases.md', suiteOf({ keys: 'fixture: start\n' }));
  lab.put('evals/start/AGENTS.md', RULES);
  expect(listFaults(lab)).toMatchObject([
    { severity: 'error', message: expect.stringContaining('AGENTS.md') },
    { severity: 'warning', line: 10 },
  ]);
});

test('any text is its head and its body, and an address is no import', () => {
  for (const text of ['', '---', '---\n', '---\n---\n', '---\na: [\n---\nb\n---\n', `\n---\na\n---\n${RULES}`])
    expect(readHead(text) + parseInstructions('file', text).body).toBe(text);
  expect(listImports('Ask a@example.com or @bob.\nSee @docs/a.md.')).toEqual([{ path: 'docs/a.md', line: 2 }]);
});

test('compare leaves out each section, and the baseline has no file', async () => {
  const lab = openShop();
  await pass(lab, WINDOWS);
  const given = new Map();
  lab.respond = ({ variant, instructions }) => given.set(variant.label, instructions) && 'ok';
  await lab.compare({ ablate: true, with: ['baseline'], fresh: true });
  expect(given.get('baseline')).toBe('');
  expect(given.get('without:tone')).toBe(WINDOWS.replace(/## Tone.*?(?=## Tests)/s, ''));
  expect([...given.keys()].filter((label) => label.startsWith('without:'))).toEqual(['without:tone', 'without:tests']);
});

test('tune edits the prose alone, and keeps the rest of the bytes', async () => {
  const lab = openShop();
  const files = { ...examFiles({ practice: 40 }), 'design-brief.md': instructionsBriefOf({ goal: 85 }) };
  for (const [path, text] of Object.entries({ ...files, 'instructions.md': WINDOWS })) lab.put(path, text);
  lab.approve();
  const edit = { file: 'instructions.md', old: 'a pirate', new: 'a clerk' };
  lab.propose = () => ({ edits: [edit], why: 'Tone.' });
  lab.respond = ({ prompt, instructions }) => parseRow(prompt)?.[instructions.includes('clerk') ? 'label' : 'wrong'];
  const loaded = lab.load();
  applyTuning(loaded, (await lab.tune({ rounds: 1 })).source);
  expect(lab.read('instructions.md')).toBe(WINDOWS.replace('pirate', 'clerk'));
  for (const other of [{ new: '@.env' }, { old: 'owner: shop' }])
    expect(applyEdits(loaded, [{ ...edit, ...other }], [])).toMatchObject({ rejection: { code: 'edit-not-prose' } });
});

test.for([RULES, WINDOWS])('the imported original comes back, also after a second delivery (%#)', async (text) => {
  const lab = openShop();
  await lab.bring();
  await pass(lab, text);
  expect(planFor(lab).action).toBe('replace');
  await ship(lab);
  expect(lab.text(FILE)).toBe(text);
  await pass(lab, 'Be brief.\n');
  await ship(lab);
  remove(lab.agent);
  expect(lab.text(FILE)).toBe(WINDOWS);
});

test.for([
  ['was never imported', 'did not write it', async () => undefined],
  ['was edited after import', 'edited since', (lab) => lab.bring().then(() => lab.write(FILE, 'Mine.'))],
])('a file that %s is a conflict, and comes back after --force', async ([, why, prepare]) => {
  const lab = openShop();
  await prepare(lab);
  const before = lab.text(FILE);
  await pass(lab, RULES);
  expect(planFor(lab)).toMatchObject({ action: 'conflict', why: expect.stringContaining(why) });
  await ship(lab);
  remove(lab.agent);
  expect(lab.text(FILE)).toBe(before);
});

test("a file with the very same text stays the user's, and one that we made goes", async () => {
  const lab = openShop();
  await pass(lab, WINDOWS, { hosts: ['claude', 'codex'] });
  await ship(lab);
  expect(lab.text('shop/AGENTS.md')).toBe(WINDOWS);
  remove(lab.agent);
  expect(lab.text(FILE)).toBe(WINDOWS);
  expect(existsSync(join(lab.root, 'shop/AGENTS.md'))).toBe(false);
});

test('with its backup gone, uninstall does not leave the project without a file', async () => {
  const lab = openShop();
  await lab.bring();
  await pass(lab, RULES);
  await ship(lab);
  rmSync(programPath(lab.agent, 'backups'), { recursive: true });
  remove(lab.agent);
  expect(lab.text(FILE)).toBe(RULES);
});

test('a link is a conflict, is not written through, and comes back as a link', async () => {
  const lab = openShop({ 'shop/AGENTS.md': WINDOWS });
  symlinkSync('AGENTS.md', join(lab.root, FILE));
  await lab.bring();
  await pass(lab, RULES);
  expect(planFor(lab)).toMatchObject({ action: 'conflict', why: 'it is a link' });
  await ship(lab);
  expect(lab.text('shop/AGENTS.md')).toBe(WINDOWS);
  remove(lab.agent);
  expect(readlinkSync(join(lab.root, FILE))).toBe('AGENTS.md');
});

test('an edit after delivery is kept, and a host that is dropped gets its original back', async () => {
  const lab = openShop();
  await lab.bring();
  await pass(lab, RULES);
  await ship(lab);
  lab.write(FILE, 'Mine.');
  expect(planFor(lab).action).toBe('conflict');
  expect(planUninstall(lab.agent)).toMatchObject([{ action: 'leave' }]);
  lab.write(FILE, RULES);
  await pass(lab, RULES, { hosts: ['codex'] });
  await ship(lab);
  expect(lab.text(FILE)).toBe(WINDOWS);
});

test('once delivered, no other can own the file, and it cannot be run', async () => {
  const lab = openShop();
  await pass(lab, RULES);
  await ship(lab);
  const rival = createLab(lab.root, { name: 'rival', source: false });
  await pass(rival, 'Be brief.\n');
  expect(() => planDelivery(rival.agent)).toThrow('was delivered by greeter');
  expect(() => deliveredEntries(lab.root)[0].read()).toThrow('is an instruction file, not an agent');
});

test("a teammate's clone verifies it, and uninstalls to the original in git", async () => {
  const lab = openShop({ 'CLAUDE.md': WINDOWS, '.gitignore': 'state/\n' });
  const repository = createRepository(lab.root);
  repository.commit('Start');
  await lab.bring('CLAUDE.md');
  await pass(lab, RULES, { projects: ['.'] });
  await ship(lab);
  repository.commit('Deliver');
  const clone = join(lab.root, 'clone');
  execFileSync('git', ['clone', '--quiet', lab.root, clone]);
  const agent = agentAt(clone, 'greeter');
  const context = { keys: { place: '', trusted: readTrustedKeys(clone) }, past: [], find: () => [] };
  expect(verifyAgent(agent, context)).toMatchObject({ ok: true });
  remove(agent);
  expect(readFileSync(join(clone, 'CLAUDE.md'), 'utf8')).toBe(WINDOWS);
});

test('commits older than the file are seen, and the offered command brings them back', async () => {
  const lab = openShop({});
  const last = bugOf(20);
  const files = { 'CLAUDE.md': RULES, [last.source]: last.broken };
  const shop = createHistory(join(lab.root, 'shop'), { bugs: 19, files });
  const later = 'Remember that every fee is added to the price.\n';
  const parent = shop.commit('Note a lesson', { 'CLAUDE.md': RULES + later });
  const commit = shop.commit(last.task, { [last.source]: last.fixed, [last.test]: last.testText });
  await lab.bring();
  putHistory(lab, shop, [...shop.fixes, { ...last, parent, commit }], { tools: ['Read', 'Edit'], 'as-of': parent });
  lab.respond = ({ prompt }) => {
    const bug = findBug(prompt);
    return bug && { reply: 'Fixed.', files: { [bug.source]: bug.fixed } };
  };
  lab.command = ({ command, tree }) => {
    const [name] = /fee\d+/.exec(command) ?? [];
    const broken = name && hashBlob(Buffer.from(bugOf(Number(name.slice(3))).broken), 'sha1');
    return { code: Number(Boolean(broken && tree[`src/${name}.js`].hash.endsWith(broken))) };
  };
  const examine = () => {
    lab.approve();
    return lab.validate({ baseline: true });
  };
  const wayOut = expect.stringMatching(/has 1 unseen commit.*agentspawn import/);
  lab.approve();
  expect(readStatus(lab.agent).next).toEqual(wayOut);
  expect((await lab.plan()).warnings).toEqual([wayOut]);
  const { verdict, text } = await examine();
  expect(readStatus(lab.agent).next).toEqual(wayOut);
  expect(verdict).toBe('incomplete');
  expect(text).toContain('has 1 unseen commit, and needs 20: the imported file was changed after 19 more');
  const [, path, into, at] = /`agentspawn import (\S+) --into (\S+) --at (\w+)`/.exec(text);

  await lab.run(path, { into, at });
  expect(lab.read('instructions.md')).toBe(RULES);
  expect(await examine()).toMatchObject({
    verdict: 'ship',
    exam: { total: 20 },
    text: expect.stringContaining('Claude Code without the file'),
  });
  expect(planFor(lab)).toMatchObject({ action: 'conflict', why: expect.stringContaining('newer') });

  lab.put('instructions.md', later + RULES);
  expect(listFaults(lab)).toMatchObject([{ line: 1, message: expect.stringContaining('after `as-of`') }]);
});

/** Every one of `fixes` is held out. */
function putHistory(lab, shop, fixes, brief = {}) {
  const history = { lastReadable: shop.first, tasksWritten: false };
  const design = {
    ...rowFiles([], rowsOf(fixes), { columns: COMMIT_COLUMNS, input: 'commit', label: undefined, history }),
    'design-brief.md': instructionsBriefOf({ goal: 85, ...brief }),
    'evals/test-cases.md': historySuiteOf({ dir: shop.dir, head: fixes.at(-1).commit }),
  };
  for (const [path, text] of Object.entries(design)) lab.put(path, text);
}

/** Without the rule on the number of rows, which would stop lint first. */
function loadUnlinted({ agent }) {
  return { ...loadDesign(agent).parts, agent, source: readSource(agent).value };
}

test('text that was pasted from the project needs its date, unless we delivered it', async () => {
  const lab = openShop({});
  const shop = createHistory(join(lab.root, 'shop'), { bugs: 1 });
  const written = shop.commit('Add rules', { 'CLAUDE.md': WINDOWS });
  lab.put('instructions.md', RULES);
  const lint = (brief?) => {
    putHistory(lab, shop, shop.fixes, brief);
    return lintUndatedLines(loadUnlinted(lab));
  };
  expect(lint()).toMatchObject([{ line: 5, message: expect.stringContaining('import shop/CLAUDE.md --into greeter') }]);
  expect(lint({ 'as-of': shop.first })).toHaveLength(1);
  expect(lint({ 'as-of': written })).toEqual([]);

  const other = openShop({});
  const own = createHistory(join(other.root, 'shop'), { bugs: 1 });
  await pass(other, RULES);
  await ship(other);
  putHistory(other, own, own.fixes);
  expect(lintUndatedLines(loadUnlinted(other))).toEqual([]);
});

test('a merge that brings the file along with its fix is older than the file, and an edit has no date', async () => {
  const lab = openShop({});
  const bug = bugOf(1);
  const shop = createHistory(join(lab.root, 'shop'), { bugs: 0, files: { [bug.source]: bug.broken } });
  shop.git('switch', '--create', 'fix');
  shop.commit(bug.task, { [bug.source]: bug.fixed, [bug.test]: bug.testText, 'CLAUDE.md': RULES });
  shop.git('switch', 'trunk');
  shop.git('merge', '--no-ff', '--no-edit', 'fix');
  await lab.bring();
  putHistory(lab, shop, [{ ...bug, parent: shop.first, commit: shop.git('rev-parse', 'HEAD') }]);
  const loaded = loadUnlinted(lab);
  const design = { examples: loaded.examples, template: loaded.suite.examples };
  expect(findPredatedRows(loaded, design).predated).toMatchObject({ rows: 1 });

  lab.write(FILE, 'Edited.');
  await lab.run(FILE, { into: 'greeter' });
  expect(lab.read('design-brief.md')).toContain('as-of: uncommitted');
});
