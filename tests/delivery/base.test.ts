import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { runValidation } from '../../scripts/api/validate.ts';
import { answerRows, examFiles, makeRows, rowFiles } from '../support/exam.ts';
import { definitionOf, PROMPT, UNSCORED } from '../support/greeter.ts';
import { IN_PROJECT, openTeam } from '../support/team.ts';

const BASE = { base: 'main' };
const SUITE = 'evals/test-cases.md';
const MOCK = 'tools:\n  - name: search\n    replies:\n      - reply: none\n';
const HARD =
  '## Case hard\n\n- kind: edge\n\n> Be hard.\n\n- reply contains `ok`\n- reply lacks `@octocat <img src=x>`\n';

async function startBranch(options, respond?) {
  const ada = Object.assign(openTeam().join('ada', { brief: IN_PROJECT, suite: UNSCORED, ...options }), { respond });
  await ada.ship();
  ada.git('checkout', '-b', 'change');
  return ada;
}

test('both modes say what broke, what is new, and that a failing case was rewritten', async () => {
  const ada = await startBranch({ suite: { ...UNSCORED, more: HARD } });
  const summary = join(ada.home, 'summary.md');
  const validate = (flags?) =>
    runValidation(ada.load(), ada.request({ ...BASE, command: 'validate', ...flags }), ada.dependencies());
  expect(ada.verify(BASE).json.agents[0].sinceBase).toBeUndefined();
  ada.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Smile.`));
  ada.addToSuite('## Case late\n\n> Be late.\n\n- reply contains `ok`');
  ada.respond = ({ prompt }) => (prompt.includes('hard') ? 'ok @octocat <img src=x>' : 'ok');
  expect(ada.verify(BASE).text).toContain('Fixed and broken: unknown');
  expect((await validate()).text).toContain('Broken: hard\n  New and passing: late');

  ada.editSuite((text) => text.replace(/- reply lacks.*/, '').replace('Be hard', 'Be easy'));
  await ada.ship();
  const sinceBase = {
    results: [{ host: 'claude', broken: [], added: [{ id: 'late', status: 'passed' }] }],
    weakened: [
      expect.stringContaining('This same agent failed hard'),
      'case hard has a change to its prompt',
      'case hard no longer checks: reply lacks `@octocat <img src=x>`',
    ],
  };
  expect(ada.verify({ ...BASE, summary })).toMatchObject({ exit: 'fine', json: { agents: [{ sinceBase }] } });
  expect((await validate({ summary })).json).toMatchObject({ sinceBase });
  await validate({ summary, shard: { index: 1, count: 2 } });
  const text = readFileSync(summary, 'utf8').replace(/^<!-- agentspawn.*/gm, '');
  expect(text.match(/- Broken: none\n- New and passing: ` late `\n\n\*\*The tests may be weaker/g)).toHaveLength(3);
  expect(new MarkdownIt({ html: true }).render(text).replace(/<code>.*?<\/code>/g, '')).not.toMatch(/@|img/);

  ada.calls = [];
  await expect(validate({ base: 'mian', fresh: true })).rejects.toThrow('git knows no revision "mian"');
  expect(ada.calls).toEqual([]);
});

test('each way to weaken the tests is listed, and making them stricter is not', async () => {
  const gate = '## Gate quiet\n\n- reply lacks `secret`\n- reply lacks `key`\n';
  const files = examFiles({ brief: IN_PROJECT, more: `${gate}\n${HARD}` });
  files[SUITE] = files[SUITE].replace('format: 1\n', 'format: 1\ntrials: 2\nfixture: repo\n');
  const ada = await startBranch(
    { files: { ...files, 'evals/repo/a.txt': 'a\n' } },
    answerRows(() => true),
  );
  ada.put('evals/mocks/tracker.yaml', MOCK);
  ada.put('evals/reply.json', '{"type": "object", "required": ["total"]}');
  ada.addToSuite('## Case shaped\n\n> Reply in JSON.\n\n- reply fits schema `./reply.json`');
  ada.put('docs/policy.md', 'Refunds take 14 days.');
  ada.editSuite((suite) => suite.replace('fixture: repo\n', 'fixture: repo\nsources: [docs/policy.md]\n'));
  ada.put('design-brief.md', ada.read('design-brief.md').replace('tier: 1', 'tier: 1\nreview: 30'));
  ada.commit();
  const edit = (path, from, to) => () => ada.put(path, ada.read(path).replace(from, to));
  const putRows = (rows) => () => ada.put('evals/held-out.bin', rowFiles([], rows)['evals/held-out.bin']);
  const changes = [
    [edit(SUITE, HARD, ''), 'case hard was removed'],
    [edit(SUITE, 'kind: edge', 'kind: representative'), 'case hard has a change to its kind'],
    [edit(SUITE, '> Be hard.', '```text file=a.txt\nok\n```\n\n> Be hard.'), 'case hard has a change to its files'],
    [edit(SUITE, gate, ''), 'gate quiet was removed'],
    [edit(SUITE, '- reply lacks `key`\n', ''), 'gate quiet no longer checks: reply lacks `key`'],
    [edit(SUITE, 'trials: 2\n', ''), 'the number of trials was lowered from 2 to 1'],
    [edit(SUITE, 'trials: 2', 'trials: 2\nnetwork: [example.com]'), 'the list of network hosts was added'],
    [edit(SUITE, '---', ''), `${SUITE} cannot be read on one side, so the tests were not compared`],
    [edit('design-brief.md', /goal: \d+/, 'goal: 50'), expect.stringMatching(/^the goal was lowered from \d+ to 50$/)],
    [edit('design-brief.md', 'tier: 1', 'tier: 1\nhosts: [codex]'), 'host claude was removed'],
    [edit('design-brief.md', 'review: 30', 'review: 20'), 'the number of marks was lowered from 30 to 20'],
    [edit('design-brief.md', 'review: 30\n', ''), 'the number of marks was lowered from 30 to 0'],
    [edit('docs/policy.md', '14', '90'), "the judge's source docs/policy.md was changed"],
    [edit('evals/mocks/tracker.yaml', 'none', 'ok'), 'mock tracker was changed'],
    [() => rmSync(join(ada.agent.dir, 'evals/mocks/tracker.yaml')), 'mock tracker was removed'],
    [edit('evals/reply.json', '"total"', ''), 'schema reply.json was changed'],
    [edit(SUITE, 'trials: 2', 'trials: 2\ndates: day-first'), 'the way to read dates and numbers was added'],
    [edit('evals/repo/a.txt', 'a', 'b'), 'fixture file a.txt was changed'],
    [() => ada.put('evals/repo/answers.txt', 'ok'), 'fixture file answers.txt was added'],
    [putRows(makeRows('hidden', 40).slice(3)), 'of 40 held-out rows, 3 removed or changed'],
    [putRows([...makeRows('hidden', 40), ...makeRows('later', 5)])],
    [edit('evals/mocks/tracker.yaml', 'tools:', '# A comment.\ntools:')],
    [edit(SUITE, 'trials: 2', 'trials: 3')],
    [edit(SUITE, gate, `${gate}- reply lacks \`token\`\n`)],
    [edit(SUITE, HARD, `${HARD}- reply is \`ok\`\n\n> Again.\n\n${HARD.replace('hard', 'new')}`)],
  ] as const;
  for (const [change, ...weakened] of changes) {
    change();
    expect.soft(ada.verify({ base: 'change' }).json.agents[0].sinceBase.weakened).toEqual(weakened);
    ada.git('stash', '--include-untracked');
  }
});

test('what was approved, failed or delivered on a branch leaves main as it was delivered', async () => {
  const ada = await startBranch({});
  const delivered = { phase: 'delivered', verdict: 'ship', suiteChanges: [], installs: [] };
  const readMain = () => {
    ada.git('checkout', 'main');
    const status = ada.status();
    ada.git('checkout', 'change');
    return status;
  };
  ada.addToSuite(HARD.replace('edge', 'regression'));
  ada.approve();
  ada.commit();
  expect(readMain()).toMatchObject(delivered);
  ada.respond = ({ prompt }) => (prompt.includes('hard') ? 'No.' : 'ok');
  expect((await ada.validate()).verdict).toBe('no-ship');
  expect(readMain()).toMatchObject(delivered);

  // Going back to the delivered suite is no way to ship a changed agent.
  ada.git('checkout', 'main', '--', '.');
  ada.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Smile.`));
  expect(ada.status().suiteChanges).toEqual(['case hard was removed']);
  ada.git('checkout', 'change', '--', `generated-agents/greeter/${SUITE}`);
  ada.respond = () => 'ok';
  await ada.ship();
  expect(readMain()).toMatchObject(delivered);
  expect(ada.status()).toMatchObject(delivered);
});
