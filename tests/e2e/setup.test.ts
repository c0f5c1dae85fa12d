import { expect, test } from 'vitest';
import { ACTS, REAL } from '../support/backends.ts';
import { putGreeter } from '../support/greeter.ts';
import { play } from '../support/model.ts';
import { sandbox } from '../support/scratch.ts';

const CASE = `## Case probe

~~~ file=notes.txt
Mine.
~~~

> Probe.

- files unchanged except \`card.txt\`
- file \`card.txt\` contains \`made\`
- run \`grep made deps/a && grep made notes.txt\` succeeds
`;

async function validate(setup, host = 'claude') {
  const box = await sandbox();
  putGreeter(box, {
    brief: { tools: ['Bash', 'Write'] },
    suite: { keys: `scores: false\nsetup: ${setup}\n`, more: CASE },
  });
  const steps = [ACTS[host].shell('cp deps/a card.txt; echo patched > deps/a'), 'ok'];
  box.model.respond = (request) => play({ 'Probe.': steps }, request);
  const result = await box.agentspawn(
    `validate greeter --backend ${host} --case probe --no-baseline --allow-run --json`,
  );
  return { ...result, box };
}

test.for(REAL)("on %s the agent has the set-up's output, which is not its change", async (host) => {
  const { json, stderr } = await validate('mkdir deps && echo made | tee deps/a >> notes.txt', host);
  expect(json.errors).toEqual([]);
  expect(json.cases.at(-1).trials).toMatchObject([{ status: 'passed', failed: [] }]);
  expect(stderr.match(/Running the set-up/g)).toHaveLength(1);
});

test('a set-up that fails leaves no result, and costs no model call', async () => {
  const { json, box } = await validate('echo No such package; exit 3');
  expect(json.errors).toMatchObject([{ message: expect.stringMatching(/exit code 3\.\nNo such package\n/) }]);
  expect(json.cases.at(-1).status).toBe('incomplete');
  expect(box.model.requests).toEqual([]);
});
