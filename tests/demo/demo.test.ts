import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ROOT } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

test('the demo shows a refusal, a failure, the fix and the delivery, and says that it is scripted', async () => {
  const box = await sandbox();
  const { code, stdout, stderr } = await box.run(['node_modules/.bin/tsx', 'demo/main.ts'], {
    cwd: ROOT,
    env: { PATH: process.env.PATH },
  });
  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(
    /^The model is SCRIPTED.*cannot be edited yet.*moved them aside.*: no-ship.*: ship.*Delivered.*was sent/s,
  );
  expect(existsSync(/is kept: (.*)/.exec(stdout)[1])).toBe(true);
});
