import { expect, test } from 'vitest';
import { answerRows, examFiles, makeRows, PAST_ROWS, rowFiles } from '../support/exam.ts';
import { succeed } from '../support/greeter.ts';
import { connect } from '../support/mcp.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';

const ask = (label) => `Parcel new1 raises a ${label} question`;

test('run, run --each and the MCP server flag an answer that differs from the vote', async () => {
  const box = await sandbox();
  const lab = openLabIn(box, {
    files: { ...examFiles({ brief: { lookup: 8 } }), ...rowFiles(PAST_ROWS, makeRows('hidden', 20)) },
  });
  lab.respond = answerRows(() => true);
  await lab.validate();
  expect((await succeed(box, 'deliver greeter')).stdout).toContain('It can handle 100 in 100 by itself');
  box.model.respond = () => 'billing';

  expect(await box.agentspawn(['run', 'greeter', ask('returns')])).toMatchObject({
    code: 0,
    stdout: 'billing\n',
    stderr: expect.stringContaining('This task needs a person: the most similar past tasks point to "returns"'),
  });

  box.put('in.csv', `Message\n${ask('billing')}\n${ask('returns')}\n`);
  const each = ['run', 'greeter', '--each', 'in.csv', '--prompt', '{{Message}}', '--out', 'out.csv'];
  expect((await box.agentspawn(each)).stdout).toContain('1 row needs a person');
  expect((await box.agentspawn([...each, '--json'])).json).toMatchObject({ calls: 0, needsPerson: 1 });
  expect(box.read('out.csv')).toMatch(/"needs_person"\s+.*billing question.*"no"\s+.*returns question.*"yes"/);

  box.put('ticket.txt', ask('billing'));
  const { client } = await connect(box);
  expect((await client.listTools()).tools[0].outputSchema.properties).toHaveProperty('needs_person');
  const call = { agent: 'greeter', prompt: 'Route ticket.txt.', cwd: box.workspace };
  expect(await client.callTool({ name: 'run_agent', arguments: call })).toMatchObject({
    content: [{ text: expect.stringContaining('"needs_person": false') }],
    structuredContent: { result: 'billing', needs_person: false },
  });
});
