import { expect, test } from 'vitest';
import { readShellBlocks } from '../support/manual.ts';
import { play } from '../support/model.ts';
import { sandbox } from '../support/scratch.ts';

const AGENT = 'generated-agents/ticket-router';

/** The right queue for each row and case. A scripted answer says nothing of the agent's quality. */
function readAnswers(box) {
  const rows = box.read('reference/examples/tickets.csv').matchAll(/^"?(.*?)"?,(\w+)$/gm);
  const suite = box.read('reference/examples/ticket-router/evals/test-cases.md');
  const cases = suite.matchAll(/^> (.*)\n\n- reply is `(\w+)`/gm);
  return Object.fromEntries([...rows, ...cases].map(([, message, queue]) => [message, queue]));
}

test('the commands of the guide for a table, as written, lead to a verified agent', async () => {
  const box = await sandbox({ pack: true });
  const answers = { ...readAnswers(box), 'My rear brake squeals': 'workshop' };
  box.model.respond = (request) => play(answers, request);

  const { code, stdout, stderr } = await box.run(['sh', '-ec', readShellBlocks('docs/table.md').join('')]);
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toContain('right on 20 of 20 unseen rows');
  expect(stdout).toMatch(/\nworkshop\nticket-router: verified\n$/);

  box.put(`${AGENT}/agent.md`, `${box.read(`${AGENT}/agent.md`)}\nBe brief.\n`);
  expect(await box.agentspawn('verify')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`${AGENT}/agent.md was edited`),
  });
});
