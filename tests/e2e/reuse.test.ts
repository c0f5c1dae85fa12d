import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { putGreeter } from '../support/greeter.ts';
import { grade } from '../support/model.ts';
import { sandbox } from '../support/scratch.ts';

test('two runs at once pay once, the slots are kept full, and a low score outlives its records', async () => {
  const box = await sandbox();
  putGreeter(box);
  const isWeak = (request) => /number (one|two)/.test(request.raw);
  box.model.respond = (request) =>
    request.schema ? grade(request, { score: isWeak(request) ? 2 : 5 }) : { text: 'ok', delay: 1500 };
  const planned = await box.agentspawn('validate greeter --no-baseline --dry-run --json');
  expect([planned.json.calls.total, box.model.requests]).toEqual([10, []]);

  const runs = await Promise.all([1, 2].map(() => box.agentspawn('validate greeter --no-baseline --concurrency 3')));
  expect(runs.map(({ stdout }) => /in (\d+) calls now/.exec(stdout)[1]).sort()).toEqual(['0', '10']);
  expect(box.model.mostInFlight).toBe(3);
  const [{ stdout }] = runs;
  expect(stdout).toContain('3 of 5 representative cases score 3 or more');
  expect(runs.map(({ stderr }) => stderr).join('')).toMatch(/^\[1\/5\] \w+: passed$/m);
  expect(box.read(/^- one: (.*)$/m.exec(stdout)[1])).toContain('correctness 2');

  rmSync(box.path('generated-agents/greeter/.agentspawn'), { recursive: true });
  expect((await box.agentspawn('validate greeter --json --max-cost 0')).json.verdict).toBe('no-ship');
});
