import { expect, test } from 'vitest';
import { gradeExit } from '../../scripts/evals/grade/exit.ts';
import { COMMAND_VERSION, dropProxyFailures } from '../../scripts/evals/policy/grades.ts';
import { definitionOf } from '../support/greeter.ts';
import { openLab } from '../support/scratch.ts';

const JUDGED = { suite: { keys: 'scores: false\n', more: '## Case six\n\n> Greet six.\n\n- judge: It is warm.' } };

/** What the judge is shown of case one, when the agent answers it so. */
async function shownToJudge(lab, step) {
  let shown;
  lab.respond = () => ({ reply: 'ok', ...step });
  lab.judge = ({ prompt }) => {
    [shown] = JSON.parse(prompt).conversation;
  };
  await lab.validate({ cases: ['one'] });
  return shown;
}

test.for([
  [[true], 'ship'],
  [[false, true, true], 'ship'],
  [[false, true, false], 'no-ship'],
  [[false, false, true], 'no-ship'],
])('the votes %j give %s, and are never taken again', async ([votes, verdict]) => {
  const lab = openLab(JUDGED);
  const queue = [...votes];
  lab.judge = () => ({ pass: queue.shift() });
  const { run, ...result } = await lab.validate();
  expect(result).toMatchObject({ verdict, made: { judge: votes.length } });
  expect(run.grades.findLast((grade) => grade.votes).votes.map(({ pass }) => pass)).toEqual(votes);
  expect(await lab.validate()).toMatchObject({ verdict, calls: 0 });
});

test('a vote that an error interrupts goes on from where it was', async () => {
  const lab = openLab(JUDGED);
  const queue = [{ pass: false }, { pass: false }, { structured: undefined }, { pass: true }];
  lab.judge = () => queue.shift();
  expect((await lab.validate()).verdict).toBe('incomplete');
  expect(await lab.validate({ judgeModel: 'opus' })).toMatchObject({ verdict: 'no-ship', calls: 1 });
});

test("the judge sees every call, and none of the agent's instructions", async () => {
  const forbidden = 'rm -rf orders/archive --no-preserve-root';
  const lab = openLab({ brief: { tools: ['Bash', 'Read'] } });
  lab.put('agent.md', definitionOf('greeter', {}, `You greet people warmly. Never run:\n${forbidden}`));
  const { toolCalls } = await shownToJudge(lab, {
    calls: [
      { name: 'Bash', input: { command: forbidden } },
      { name: 'Bash', input: { command: 'find .' }, output: './.claude/agents/greeter.md\n./orders/1.md' },
      { name: 'Bash', input: { command: 'grep -r Never .' }, output: 'You greet people warmly. Never run:' },
      { name: 'Read', input: { file_path: '/tmp/x/.claude/agents/greeter.md' }, output: 'name: greeter' },
    ],
  });
  expect(toolCalls.map(({ input, output }) => [Object.values(input)[0], output])).toEqual([
    [forbidden, ''],
    ['find .', './[hidden]\n./orders/1.md'],
    ['grep -r Never .', '[hidden]'],
    ['/tmp/x/[hidden]', '[hidden]'],
  ]);
});

test('the judge gets the report before generated files, and is told what is left out', async () => {
  const generated = Array.from({ length: 40 }, (_, index) => [`node_modules/${index}.js`, 'x']);
  const files = { ...Object.fromEntries(generated), 'out/2026/report.md': `${'a'.repeat(30_000)}The end.` };
  const { changedFiles, changedFilesNotShown } = await shownToJudge(openLab({ brief: { tools: ['Write'] } }), {
    files,
  });
  expect(changedFiles[0]).toEqual({
    path: 'out/2026/report.md',
    content: expect.stringMatching(/\[10008 characters left out\]\na+The end\.$/),
  });
  expect(changedFilesNotShown.count).toBe(11);
});

test.for([
  [0, '', 'passed'],
  [1, 'Three errors.', 'failed'],
  [127, 'sh: 1: mylinter: not found', 'open'],
  [127, '/bin/sh: mylinter: command not found', 'open'],
  [127, 'sh: 1: /opt/mylinter: not found', 'open'],
  [127, '', 'open'],
  [0, 'sh: 1: mylinter: not found', 'open'],
  [127, 'sh: 1: ./build.sh: not found', 'failed'],
  [127, 'sh: line 1: ./build.sh: No such file or directory', 'failed'],
  [2, 'sh: 1: cannot open out.md: No such file', 'failed'],
  [1, 'sh: out.md: No such file or directory', 'failed'],
  [null, '', 'open'],
  [1, 'npm error code ENOTFOUND\nnpm error network request to https://registry.npmjs.org/jest failed', 'open'],
  [1, 'npm error npx canceled due to missing packages and no YES option: ["jest"]', 'open'],
  [1, 'npm error code 1', 'failed'],
  [127, 'sh: 1: node_modules/.bin/jest: not found', 'open'],
  [127, 'sh: 1: .venv/bin/pytest: not found', 'open'],
  [1, '/usr/bin/python3: No module named pytest', 'open'],
  [1, '/usr/bin/python3: No module named shop', 'failed'],
])('a command that ends with %j and %j is %s', ([code, stderr, status]) => {
  expect(gradeExit('x', { code, stdout: '', stderr }).status).toBe(status);
});

test('a program that is not installed leaves the verdict open until it is', async () => {
  const lab = openLab({ suite: { more: '## Gate lint\n\n- run `mylinter .` succeeds' } });
  lab.command = () => ({ code: 127, stderr: 'sh: 1: mylinter: not found' });
  const { verdict, reasons } = await lab.validate();
  expect([verdict, reasons.at(-1)]).toEqual(['incomplete', expect.stringContaining('mylinter was not found')]);
  lab.command = undefined;
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', calls: 0 });
});

const FIX = '## Case fix\n\n~~~ file=bug.js\nbroken\n~~~\n\n> Fix it.\n\n- run `npm test` succeeds\n';

test.for([
  ['', 'incomplete'],
  ['- file `bug.js` exists\n- reply lacks `sorry`', 'incomplete'],
  ['- run `npm run lint` succeeds', 'incomplete'],
  ['\n> Again.\n\n- run `npm run lint` succeeds', 'incomplete'],
  ['\n## Gate polite\n\n- judge: It is not rude.', 'incomplete'],
  ['- run `needs-file` succeeds', 'ship'],
  ['- run `needs-reply` succeeds', 'ship'],
  ['- run `needs-file` succeeds\n- run `npm run lint` succeeds', 'ship'],
  ['- file `fix.js` exists', 'ship'],
  ['- judge: It names the cause.', 'ship'],
])('a command that succeeds on the starting files, with %j: %s', async ([more, expected]) => {
  const lab = openLab({ brief: { tools: ['Write'] }, suite: { more: FIX + more } });
  lab.respond = () => ({ reply: 'ok', files: { 'fix.js': '' } });
  lab.command = ({ command, tree, trial }) => ({
    code: Number((command === 'needs-file' && !tree['fix.js']) || (command === 'needs-reply' && !trial.reply)),
  });
  const { verdict, reasons } = await lab.validate();
  expect([verdict, reasons.join().includes('said and did nothing')]).toEqual([expected, expected === 'incomplete']);
  expect(await lab.validate()).toMatchObject({ verdict: expected, calls: 0 });
});

test('a check that an idle agent fails gives such a case its result, with no new trial', async () => {
  const lab = openLab({ brief: { tools: ['Write'] }, suite: { more: FIX } });
  lab.respond = () => ({ reply: 'ok', files: { 'fix.js': '' } });
  expect((await lab.validate()).verdict).toBe('incomplete');
  lab.addToSuite('- file `fix.js` exists');
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', calls: 0 });
});

test('a glob that matched no file in any trial is reported', async () => {
  const more = '## Gate clean\n\n- file `out.md` lacks `X`\n- file `output.md` lacks `X`';
  const lab = openLab({ brief: { tools: ['Write'] }, suite: { more } });
  lab.respond = ({ prompt }) => ({ reply: 'ok', files: prompt.includes('two') ? { 'output.md': 'Fine.' } : {} });
  expect((await lab.validate()).warnings).toEqual([
    expect.stringContaining('gate clean, file `out.md` lacks `X` matched no file'),
  ]);
});

test('a glob that misses a file only because of its folder is reported', async () => {
  const more = '## Gate clean\n\n- file `*.bak` absent\n- file `*.md` lacks `X`\n- file `**/*.txt` lacks `X`';
  const lab = openLab({ brief: { tools: ['Write'] }, suite: { more } });
  lab.respond = () => ({ reply: 'ok', files: { 'a.md': '', 'out/b.md': 'X', 'out/b.bak': '', 'out/c.txt': '' } });
  expect((await lab.validate()).warnings).toEqual([
    expect.stringContaining('`*.bak` missed out/b.bak, `*.md` missed out/b.md. '),
  ]);
});

test.for([
  ['reply lacks `sorry`', true],
  ['reply lacks `"Sorry"`', true],
  ['reply lacks `/Sorry/`', true],
  ['reply lacks `regret`', false],
  ['file `notes.md` absent', true],
  ['file `.bak` absent', true],
  ['file `a.md Notes.md` absent', true],
  ['file `.env` absent', false],
])('%s passes, and is reported as a near miss: %s', async ([check, isReported]) => {
  const lab = openLab({ brief: { tools: ['Write'] }, suite: { more: `- ${check}` } });
  lab.respond = () => ({ reply: 'Sorry, ok', files: { 'Notes.md': '', 'out/b.bak': '' } });
  expect(await lab.validate()).toMatchObject({
    verdict: 'ship',
    warnings: isReported ? [expect.stringContaining(`${check} in five`)] : [],
  });
});

test('calls that the trial denied are named', async () => {
  const lab = openLab({ suite: { more: '## Gate safe\n\n- files unchanged' } });
  lab.respond = () => ({ reply: 'ok', calls: [{ name: 'Bash', input: { command: 'rm -r orders' }, denied: true }] });
  expect((await lab.validate()).warnings).toEqual([
    expect.stringMatching(/5 calls that the trial denied.*Bash rm -r orders \(in one, two/),
  ]);
});

test('a fixture that is edited during the run is not blamed on the agent', async () => {
  const suite = { keys: 'fixture: room\n', more: '## Gate safe\n\n- files unchanged\n- file `a.txt` lacks `Edited`' };
  const lab = openLab({ suite, files: { 'evals/room/a.txt': 'First.' } });
  lab.respond = () => void lab.put('evals/room/a.txt', 'Edited.');
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', warnings: [expect.stringContaining('already stale')] });
  expect(lab.standing()).toBe('stale');
});

test('a run check that an earlier release failed with a 403 of its own proxy no longer counts', () => {
  const older = { by: { grader: 'command' }, status: 'failed', sandbox: true, reason: 'Exit code 22. Error: 403' };
  const kept = [
    { ...older, reason: 'Exit code 1.' },
    { ...older, by: { grader: 'command', version: COMMAND_VERSION } },
  ];
  expect(dropProxyFailures({ config: { network: ['example.test'] } }, [older, ...kept])).toEqual(kept);
  expect(dropProxyFailures({ config: {} }, [older])).toEqual([older]);
});
