import { join } from 'node:path';
import { expect, test } from 'vitest';
import { measureDrift } from '../../scripts/agent/drift.ts';
import { describeDrift } from '../../scripts/report/drift.ts';
import { readVerdict } from '../../scripts/workspace/evidence.ts';
import { succeed } from '../support/greeter.ts';
import { createHistory, historySuiteOf } from '../support/history.ts';
import { openLab, openLabIn, sandbox } from '../support/scratch.ts';

test('status and validate say that `ref` has fallen behind, and the verdict stands', async () => {
  const box = await sandbox();
  const shop = createHistory(box.path('../shop'), { bugs: 0 });
  const lab = openLabIn(box, { files: { 'evals/test-cases.md': historySuiteOf(shop, { more: '' }) } });
  const listDrift = async () => (await lab.validate()).findings.warnings.filter(({ code }) => code === 'ref-behind');
  expect(await listDrift()).toEqual([]);

  shop.commit('Explain', { 'api/CLAUDE.md': 'Be brief.\n', 'src/block.js': '' });
  const head = shop.commit('Upgrade', { 'package-lock.json': '{}\n' });
  const drift = { head, commits: 2, instructions: ['api/CLAUDE.md'], lockfiles: ['package-lock.json'] };
  expect(await listDrift()).toMatchObject([{ params: drift }]);
  expect(readVerdict(lab.agent, 'claude').warnings.join()).not.toContain('behind');
  expect((await succeed(box, 'status --json')).json.agents).toMatchObject([{ verdict: 'ship', refBehind: drift }]);
  expect((await succeed(box, 'status --check')).stdout).toContain('is 2 commits behind');
});

test('a mined exam is told to mine again, and an older or empty branch is not ahead', () => {
  const shop = createHistory(join(openLab().root, 'shop'), { bugs: 1 });
  const measure = (commit) => measureDrift({ repository: { dir: shop.dir, commit }, examples: { history: {} } });
  expect(describeDrift('fixer', measure(shop.first))).toContain('agentspawn examples fixer --from-git');
  shop.git('checkout', shop.first);
  expect(measure(shop.head)).toBeUndefined();
  shop.git('checkout', '--orphan', 'new');
  expect(measure(shop.head)).toBeUndefined();
});
