import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { validateAndRecord } from '../../scripts/api/validate.ts';
import { summariseValidation } from '../../scripts/evals/validation/summary.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { renderJson } from '../../scripts/report/json.ts';
import { agentAt, fingerprint } from '../../scripts/workspace/agent.ts';
import { readScripts } from '../support/examples.ts';
import { memoryDependencies } from '../support/memory.ts';
import { ROOT } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

/** The turn that these steps would make. */
function toTurn(steps) {
  const calls = steps.slice(0, -1).map(({ tool, input }) => ({ name: tool, input }));
  const written = calls.filter(({ name }) => name === 'Write').map(({ input }) => [input.file_path, input.content]);
  return { reply: steps.at(-1), calls, files: Object.fromEntries(written) };
}

test.each([
  { name: 'commit-message', cases: 6, trials: 1 },
  { name: 'ci-triage', cases: 16, trials: 2 },
  { name: 'support-desk', cases: 25, trials: 3 },
])('the whole suite of $name ships when its scripted answers are right', async ({ name, cases, trials }) => {
  const lab = openLab();
  const agent = agentAt(lab.root, name);
  cpSync(join(ROOT, 'reference/examples', name), agent.dir, { recursive: true });
  const scripts = readScripts(name);
  lab.respond = ({ prompt }) => {
    const steps = scripts[prompt.split('\n')[0]];
    return steps && toTurn([steps].flat());
  };

  const request = lab.request({ fingerprint: fingerprint(agent) });
  const { run } = await validateAndRecord(lintAgent(agent).value, request, memoryDependencies(agent, lab));
  const json = renderJson(run, summariseValidation(run));
  expect(json.cases.map((result) => result.trials.map(({ status }) => status))).toEqual(
    Array(cases).fill(Array(trials).fill('passed')),
  );
  expect(json.verdict).toBe('ship');
});
