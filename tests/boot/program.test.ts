import { appendFileSync, existsSync, readdirSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { servePack } from '../support/git-server.ts';
import { putGreeter } from '../support/greeter.ts';
import { follow, INSTALL } from '../support/manual.ts';
import { npmEnvironment } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

test('a bare clone sets itself up once, and again only when content changes', async () => {
  const box = await sandbox();
  await follow(box, INSTALL.clone, { url: await servePack(box) });
  box.workspace = box.path('../agentspawn');
  const env = npmEnvironment();
  const setUps = async (runs = 1) => {
    const start = () => box.run([box.path('bin/agentspawn'), 'status', '--json'], { env });
    const results = await Promise.all(Array.from({ length: runs }, start));
    expect(results.map(({ stdout }) => JSON.parse(stdout))).toEqual(results.map(() => ({ agents: [] })));
    return results.filter(({ stderr }) => stderr.includes('setting up')).length;
  };
  expect(await setUps(3)).toBe(1);
  expect(existsSync(box.path('node_modules/vitest'))).toBe(false);

  utimesSync(box.path('scripts/cli/main.ts'), 1, 1);
  renameSync(box.workspace, `${box.workspace} moved`);
  box.workspace += ' moved';
  expect(await setUps()).toBe(0);
  appendFileSync(box.path('scripts/cli/main.ts'), '// A change.\n');
  expect(await setUps()).toBe(1);
});

test('a failed install says so, and exits 3', async () => {
  const box = await sandbox({ bare: true });
  const { code, json } = await box.agentspawn('status --json', { env: { npm_config_offline: 'true' } });
  expect([code, json.error]).toEqual([3, expect.stringContaining('Check npm and the network')]);
});

test("a command's stored code grows past what its help needed, also in a run that fails", async () => {
  const box = await sandbox({ pack: true });
  putGreeter(box, { source: false });
  const listCaches = () => readdirSync(box.path('.build')).filter((name) => name.includes('.lint.'));
  for (const name of listCaches()) rmSync(box.path(`.build/${name}`));
  const measure = () => statSync(box.path(`.build/${listCaches()[0]}`)).size;

  await box.agentspawn('lint --help');
  const afterHelp = measure();
  box.put('generated-agents/greeter/evals/test-cases.md', '## Case empty\n');
  expect((await box.agentspawn('lint greeter')).code).toBe(1);
  expect(measure()).toBeGreaterThan(1.5 * afterHelp);
});
