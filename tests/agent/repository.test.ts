import { chownSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { loadDesign } from '../../scripts/agent/load.ts';
import { changesSince, hashParts } from '../../scripts/agent/parts.ts';
import { readRepository, readRepositoryFile } from '../../scripts/agent/repository.ts';
import { readSuite } from '../../scripts/formats/suite.ts';
import { lintDesign } from '../../scripts/lint/design.ts';
import { suiteOf } from '../support/greeter.ts';
import { createRepository } from '../support/repository.ts';
import { openLab } from '../support/scratch.ts';
import { skillOf } from '../support/skill.ts';

function openShop(options = {}) {
  const lab = openLab(options);
  const shop = createRepository(join(lab.root, 'shop'));
  const first = shop.commit('First', { 'a.txt': 'One.' });
  const write = (keys, more = '') =>
    lab.put('evals/test-cases.md', suiteOf({ keys: `scores: false\n${keys}\n`, more }));
  const use = (ref, more?) => write(`repo: shop\nref: "${ref}"`, more);
  const faults = () => lintDesign(lab.agent).findings.map(({ line, message }) => `${line}: ${message}`);
  return { lab, shop, first, write, use, faults };
}

test('a bad repository, ref or host is an error on its line, with the fix', () => {
  const { lab, shop, first, write, faults } = openShop();
  shop.git('branch', 'deadbeef');
  shop.git('clone', '--depth=1', `file://${shop.dir}`, '../shallow');
  lab.put('../../shop/sub/b.txt', 'Two.');
  for (const [keys, fault] of [
    ['repo: nowhere', '4: There is no git repository'],
    ['repo: shop/sub', '4: There is no git repository'],
    ['repo: shallow', 'git fetch --unshallow'],
    ['repo: shop', `ref: ${first}`],
    ['repo: shop\nref: trunk', `5: "trunk" can move, and a verdict applies to one commit. Write \`ref: ${first}\``],
    ['repo: shop\nref: deadbeef', `ref: ${first}`],
    ['repo: shop\nref: --all', 'has no commit "--all"'],
    ['ref: abcdef1', '4: `ref:` needs a repository'],
    ['network: ["https://example.com"]', 'no scheme'],
    ['network: ["*"]', 'no scheme'],
  ]) {
    write(keys);
    expect(faults(), keys).toEqual([expect.stringContaining(fault)]);
  }
});

test("a repository that git cannot read is an error with git's reason", () => {
  const { shop, first, use, faults } = openShop();
  use(first);
  const tree = shop.git('rev-parse', 'HEAD^{tree}');
  rmSync(join(shop.dir, '.git/objects', tree.slice(0, 2), tree.slice(2)));
  expect(faults()).toEqual([expect.stringMatching(/^4: git cannot read .*tree.*git fsck/)]);
  writeFileSync(join(shop.dir, '.git/config'), '[core');
  expect(faults()).toEqual([expect.stringMatching(/^4: git cannot read .*bad config line/)]);
});

test.runIf(process.getuid?.() === 0)("another user's repository is read once git is told that it is safe", () => {
  const { lab, shop, first, use, faults } = openShop();
  use(first);
  chownSync(shop.dir, 65534, 65534);
  vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
  expect(faults()).toEqual([expect.stringMatching(/^4: .*dubious ownership.*--add safe\.directory .*shop$/)]);
  vi.stubEnv('GIT_CONFIG_GLOBAL', join(lab.root, 'gitconfig'));
  writeFileSync(join(lab.root, 'gitconfig'), `[safe]\ndirectory = ${shop.dir}\n`);
  expect(faults()).toEqual([]);
});

test('links that lead out and submodules are refused, and links that stay inside are followed', () => {
  const { lab, shop, first, use, faults } = openShop();
  use(shop.commit('Inside', {}, { here: '.', 'docs/b.txt': '../a.txt' }).slice(0, 10));
  shop.commit('Later', { 'a.txt': 'Later.' });
  expect(faults()).toEqual([]);
  expect(readRepositoryFile(lab.load().repository, 'here/docs/b.txt')).toBe('One.');

  use(shop.commit('Outside', {}, { absolute: lab.root, chained: 'here/..' }));
  expect(faults()).toEqual([expect.stringMatching(/^5: .*lead out of the repository: absolute, chained\./)]);

  shop.git('reset', '--hard', first);
  shop.git('update-index', '--add', '--cacheinfo', `160000,${first},vendor`);
  shop.git('commit', '-m', 'Submodule');
  use(shop.git('rev-parse', 'HEAD'));
  expect(faults()).toEqual([expect.stringMatching(/^5: .*submodules.*: vendor\./)]);
});

test("an agent's installed copy and any suite are withheld, and nothing else", () => {
  const { lab, shop, use } = openShop();
  lab.put('skills/wave/SKILL.md', '---\nname: wave\ndescription: Use to wave.\n---\nWave.');
  const withheld = {
    '.claude/agents/team/hello.md': '---\nname: greeter\nskills: [greeter-old, shared]\n---\nOld.',
    '.claude/agent-files/greeter/docs/old.md': 'Old.',
    '.claude/skills/greeter-old/SKILL.md': 'Old.',
    '.gemini/skills/greeter-wave/SKILL.md': 'Old.',
    '.codex/agents/hello.toml': 'name = "greeter"\ndeveloper_instructions = "See .codex/skills/greeter-bow."',
    '.codex/skills/greeter-bow/SKILL.md': 'Old.',
    'factory/generated-agents/greeter/design-brief.md': 'The brief.',
    'copy/evals/test-cases.md': 'A suite.',
    'copy/evals/examples.csv': 'Rows.',
  };
  const kept = {
    '.claude/agents/greeter-two.md': '---\nname: greeter-two\n---\nAnother.',
    '.claude/skills/greeter-two-wave/SKILL.md': 'Another.',
    '.claude/skills/greeter-export/SKILL.md': 'Unrelated.',
    '.claude/skills/greeter/SKILL.md': 'A skill of the same name.',
    '.claude/skills/shared/SKILL.md': 'Shared.',
    'evals/other.md': 'Not a suite.',
  };
  use(shop.commit('Install', { ...withheld, ...kept }));
  const { value, findings } = readRepository(lab.agent, readSuite(lab.agent).value);
  expect(value.withheld).toEqual(new Set(Object.keys(withheld)));
  expect(findings).toMatchObject([{ severity: 'warning', line: 5, message: expect.stringContaining('history') }]);
});

test("a skill's installed copy is withheld from every host's folder, also behind a link, and nothing else", () => {
  const { lab, shop, use } = openShop(skillOf());
  const withheld = {
    '.claude/skills/greeter/SKILL.md': 'Old.',
    '.claude/skills/greeter/references/words.md': 'Old.',
    'app/.codex/skills/greeter/SKILL.md': 'Old.',
    '.agents/skills/hello/SKILL.md': '---\nname: greeter\n---\nOld.',
    '.agents/skills/hello/more.md': 'Old.',
    'skills/greeter/SKILL.md': 'Old.',
  };
  const kept = {
    '.claude/skills/greeter-export/SKILL.md': '---\nname: greeter-export\n---\nUnrelated.',
    '.claude/agents/greeter.md': '---\nname: greeter\n---\nA subagent of the same name.',
    'skills/other/SKILL.md': 'Unrelated.',
  };
  use(shop.commit('Install', { ...withheld, ...kept }, { '.gemini/skills': '../skills' }));
  expect(lab.load().repository.withheld).toEqual(new Set(Object.keys(withheld)));
});

test("lint sees the repository's files", () => {
  const { lab, first, write, use, faults } = openShop();
  use(first, '## Case idle\n\n> Write it.\n\n- file `a.txt` contains `One`\n');
  expect(faults()).toEqual([expect.stringContaining('Case idle')]);
  lab.put('evals/room/a.txt/b.txt', 'Two.');
  write(`repo: shop\nref: "${first}"\nfixture: room`);
  expect(faults()).toEqual([expect.stringContaining('`a.txt/b.txt` cannot be copied over')]);
});

test('the commit and the hosts are approved, and decide which trials count', async () => {
  const { lab, shop, first, write, use } = openShop();
  const readParts = () => hashParts(loadDesign(lab.agent).value);
  const rerun = async () => (await lab.validate()).made.agent;
  write('');
  const [plain, all] = [readParts(), await rerun()];
  write('network: []');
  expect([readParts(), await rerun()]).toEqual([plain, 0]);
  write('network: [example.com]');
  expect([changesSince(plain, readParts()), await rerun()]).toEqual([['the list of network hosts was added'], all]);

  use(first);
  const pinned = readParts();
  expect([changesSince(plain, pinned), await rerun()]).toEqual([["the repository's commit was added"], all]);
  const second = shop.commit('The same files');
  expect(await rerun()).toBe(0);
  use(second);
  expect([changesSince(pinned, readParts()), await rerun()]).toEqual([["the repository's commit was changed"], all]);
});

test("the repository's settings need consent", async () => {
  const { lab, shop, use } = openShop();
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'true' }] }] };
  use(shop.commit('Hooks', { '.claude/settings.json': { hooks } }));
  await expect(lab.validate({ allowRun: false })).rejects.toThrow('.claude/settings.json');
  lab.approve();
  expect((await lab.validate({ allowRun: false })).verdict).toBe('ship');
});
