import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { validateAndRecord } from '../../scripts/api/validate.ts';
import { summariseValidation } from '../../scripts/evals/validation/summary.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { renderJson } from '../../scripts/report/json.ts';
import { agentAt, fingerprint } from '../../scripts/workspace/agent.ts';
import { memoryDependencies } from '../support/memory.ts';
import { ROOT } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

test('the ticket-router example is clean, and ships when its scripted answers are right', async () => {
  const lab = openLab();
  const agent = agentAt(lab.root, 'ticket-router');
  cpSync(join(ROOT, 'reference/examples/ticket-router'), agent.dir, { recursive: true });
  const { value: loaded, findings } = lintAgent(agent);
  expect(findings).toEqual([]);

  const { practice, heldOut } = loaded.examples;
  const answers = new Map([
    ...loaded.suite.cases.map(({ turns: [turn] }) => [turn.prompt, turn.checks[0].args[0]]),
    ...heldOut.map((row) => [row.Message, row.Queue]),
  ]);
  lab.respond = ({ prompt }) => answers.get(prompt);
  const { run } = await validateAndRecord(
    loaded,
    lab.request({ fingerprint: fingerprint(agent) }),
    memoryDependencies(agent, lab),
  );
  expect(practice.length + heldOut.length).toBe(60);
  expect(renderJson(run, summariseValidation(run))).toMatchObject({
    verdict: 'ship',
    exam: { passed: heldOut.length, total: heldOut.length, seen: 0 },
  });
});
