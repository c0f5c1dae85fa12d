import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { examFiles, parseRow } from '../support/exam.ts';
import { putGreeter, succeed } from '../support/greeter.ts';
import { git } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

const RULE = 'Name the queue.';
const SOURCE = 'generated-agents/greeter/agent.md';

test('tune applies a gain, and compare fails the version that loses it', async (context) => {
  const box = await sandbox({}, context);
  putGreeter(box, { files: examFiles({ practice: 12 }) });
  await succeed(box, 'approve greeter');
  const earlier = box.read(SOURCE);
  let proposal: object | string = 'I would add a rule.';
  box.model.respond = ({ raw, system, schema }) => {
    const row = parseRow(raw);
    return schema ? proposal : row && (system.includes(RULE) ? row.label : row.wrong);
  };

  const prose = await box.agentspawn('tune greeter --rounds 1 --apply --json');
  expect([prose.code, prose.json.error, box.read(SOURCE)]).toEqual([3, expect.stringContaining('proposer'), earlier]);

  const edits = [{ file: 'agent.md', old: '', new: `## Policy\n\n${RULE}` }];
  proposal = { tool: 'StructuredOutput', input: { edits, why: 'It lacks a rule.' } };
  const { json } = await succeed(box, 'tune greeter --rounds 1 --apply --json');
  expect(json).toMatchObject({ before: 0, after: 1, kept: [{ edits }], rejected: [], applied: true });
  expect([json.diff, box.read(SOURCE), readFileSync(json.report, 'utf8')]).toEqual(
    Array(3).fill(expect.stringContaining(RULE)),
  );

  for (const args of [
    ['init'],
    ['add', SOURCE, 'generated-agents/greeter/design-brief.md'],
    ['commit', '--message=Tuned'],
  ])
    git(box.workspace, ...args);
  box.put(SOURCE, earlier);
  const compared = await box.agentspawn('compare greeter --with git:HEAD --fail-if-worse --json');
  const figures = { total: 17, broken: [], costPerTask: expect.any(Number), secondsPerTask: expect.any(Number) };
  expect([compared.code, compared.json.variants[1].fixed.length]).toEqual([1, 12]);
  expect(compared.json.variants).toMatchObject([
    { label: 'current', passed: 5, fixed: [], ...figures },
    { label: 'git:HEAD', passed: 17, conclusion: 'better', ...figures },
  ]);
  expect(readFileSync(compared.json.report, 'utf8')).toMatch(
    /current is worse than git:HEAD.*-Name the queue\..*agentspawn compare greeter --with git:HEAD --fail-if-worse</s,
  );
  expect((await box.agentspawn('compare greeter --with git:HEAD')).code).toBe(0);
});
