import { expect, test } from 'vitest';
import { readStatus } from '../../scripts/delivery/status.ts';
import { summariseVotes } from '../../scripts/evals/exam/unattended.ts';
import { renderPage } from '../../scripts/report/html/validation-page.ts';
import { renderValidationSummary } from '../../scripts/report/summary.ts';
import { describeUnattended, describeVoteLevel } from '../../scripts/report/unattended.ts';
import { examFiles, LABELS, makeRows, PAST_ROWS, parseRow, rowFiles } from '../support/exam.ts';
import { memoryStorages } from '../support/memory.ts';
import { openLab } from '../support/scratch.ts';
import { cloneOf, IN_PROJECT, openTeam } from '../support/team.ts';

/** The last ten read like one queue and belong to the next, so the vote is wrong on them. */
const HELD_OUT = makeRows('hidden', 40).map((row, index) =>
  index < 30 ? row : { ...row, Queue: LABELS[(index + 1) % 4] },
);

function open(answer, options = {}) {
  const lab = openLab({
    files: { ...examFiles({ brief: { lookup: 8 }, ...options }), ...rowFiles(PAST_ROWS, HELD_OUT) },
  });
  lab.respond = ({ prompt }) => parseRow(prompt) && answer(parseRow(prompt));
  lab.approve();
  return lab;
}

/** Misled with the vote on two rows, and wrong against it on one. */
const answerWell = ({ number, label, wrong }) => (number === 0 || number >= 32 ? wrong : label);

test('every view says what the agent can handle by itself, and the goal applies to all rows', async () => {
  const lab = open(answerWell);
  const { exam, text, run, verdict, findings } = await lab.validate();
  expect(verdict).toBe('ship');
  expect(exam).toMatchObject({
    passed: 37,
    unattended: { passed: 29, total: 31, share: { passed: 31, total: 40 } },
    flagged: { passed: 8, total: 9 },
    withoutModel: 0.75,
    vote: { passed: 30, wins: 8, losses: 1, conclusion: 'better' },
  });
  expect(findings.warnings.map(({ code }) => code)).not.toContain('exam-vote-level');
  const sentence =
    'It can handle 77 in 100 by itself (very likely 62 to 87), and is right on 93% of those (very likely 79% to 98%). 9 rows needed a person, and it was right on 8 of those.';
  const status = readStatus(lab.agent).exams?.[0];
  for (const view of [text, renderPage(run, ''), renderValidationSummary(run).text, status?.summary])
    expect(view).toContain(sentence);
  expect(status).toMatchObject({ host: 'claude', unattended: exam.unattended, withoutModel: 0.75 });

  expect(await lab.validate()).toMatchObject({ made: { agent: 0 }, exam: { unattended: exam.unattended } });
  lab.put('evals/test-cases.md', `${lab.read('evals/test-cases.md')}\n`);
  expect(readStatus(lab.agent).exams).toBeUndefined();
});

test('the figures reach the README and the evidence, and a teammate gets them with no call', async () => {
  const team = openTeam();
  const files = { ...examFiles({ brief: { lookup: 8, ...IN_PROJECT } }), ...rowFiles(PAST_ROWS, HELD_OUT) };
  const author = team.join('author', { files });
  author.respond = ({ prompt }) => parseRow(prompt) && answerWell(parseRow(prompt));
  await author.ship();
  expect(author.read('README.md')).toContain('It can handle 77 in 100 by itself');
  const [{ exam }] = JSON.parse(author.read('evidence.json')).verdicts;
  const figures = { unattended: { passed: 29, total: 31 }, flagged: { total: 9 }, withoutModel: 0.75 };
  expect(exam).toMatchObject(figures);

  const teammate = team.join('teammate', cloneOf(author));
  expect(teammate.status().exams).toMatchObject([figures]);
  expect(await teammate.validate()).toMatchObject({ calls: 0, exam: figures });
});

test('merged shards have every vote, and a revealed row keeps the one that it had', async () => {
  const lab = open(answerWell);
  const merged = memoryStorages();
  for (const index of [1, 2]) {
    lab.storages = memoryStorages();
    await lab.validate({ shard: { index, count: 2 } });
    for (const [dir, files] of lab.storages.records.folders)
      for (const [name, bytes] of files) merged.records.write(`${dir}/${name}`, bytes);
  }
  lab.storages = merged;
  const figures = { total: 40, unattended: { passed: 29, total: 31 }, withoutModel: 0.75 };
  expect(await lab.validate()).toMatchObject({ calls: 0, exam: figures });

  for (const [path, content] of Object.entries(rowFiles([...PAST_ROWS, ...HELD_OUT], []))) lab.put(path, content);
  lab.approve();
  expect((await lab.validate()).exam).toMatchObject(figures);
});

test('an agent that only repeats the vote hears that no model may be needed', async () => {
  const { exam, warnings } = await open(({ label }) => label).validate();
  expect(exam).toMatchObject({ unattended: { passed: 30, total: 40 }, flagged: { total: 0 } });
  expect(warnings).toContainEqual(
    expect.stringMatching(/did no better .* no model may be needed.* too few to be sure/),
  );
});

test('a reply that fails its check goes unflagged when it names the vote, and a refusal is flagged', async () => {
  const refusal = { fault: { cause: 'failed', message: 'Refused.', isModelsOwn: true } };
  const { exam } = await open((row) => [refusal, `It is ${row.label}.`][row.number] ?? row.label).validate();
  expect(exam).toMatchObject({ unattended: { passed: 28, total: 39 }, flagged: { passed: 0, total: 1 } });
});

test('input in a file gets the vote that it would get in the prompt', async () => {
  const section =
    '## Examples\n\n```text file=in/ticket.txt\n{{Message}}\n```\n\n> Route in/ticket.txt.\n\n- reply is `{{Queue}}`\n';
  const lab = open(answerWell, { section });
  lab.respond = ({ prompt }) => (prompt.startsWith('Route') ? 'billing' : 'ok');
  expect((await lab.validate()).exam).toMatchObject({ withoutModel: 0.75, unattended: { total: 10 } });
});

test('free-text answers, and an agent without lookup, get none of these figures', async () => {
  const toFreeText = (row) => ({ ...row, Queue: `A reply about ${row.Message.split(' ')[1]}` });
  const files = {
    ...examFiles({ brief: { lookup: 8 } }),
    ...rowFiles(PAST_ROWS.map(toFreeText), HELD_OUT.map(toFreeText)),
  };
  for (const lab of [openLab({ files }), openLab({ files: examFiles() })]) {
    const { exam, text } = await lab.validate();
    expect(exam.total).toBe(40);
    expect(JSON.stringify(exam) + text).not.toMatch(/unattended|withoutModel|by itself/);
  }
});

const describeGroups = (...groups) =>
  describeUnattended(
    summariseVotes(
      groups
        .flatMap(([rows, passed, needsPerson]) => Array(rows).fill({ passed, vote: { passed: true, needsPerson } }))
        .map((row, id) => ({ ...row, id })),
    ),
  );

test('rounding never flatters, and a tiny or empty group claims nothing', () => {
  expect(describeGroups([998, true, false], [1, false, false], [1, false, true])).toMatch(
    /99 in 100 .* on 99% of those/,
  );
  expect(describeGroups([3, true, false], [37, false, true])).toMatch(
    /^It handled only 3 of 40 rows by itself, too few/,
  );
  expect(describeGroups([40, false, true])).toMatch(
    /^It handled no row by itself\. The rest need a person: it is right on 0%/,
  );
  expect(describeGroups([5, true, false])).toBeUndefined();
});

test.each([
  [{ wins: 0, losses: 9, isWorse: true }, /^The agent does worse .* no model may be needed\.$/],
  [{ wins: 3, losses: 2, moreRows: 0 }, /^The agent does no better .* no model may be needed\.$/],
  [{ wins: 4, losses: 1, moreRows: 30 }, /^There are too few rows to tell .* about 30 more rows/],
])('against the vote, %o is told as it is', (params, words) => {
  expect(describeVoteLevel(params)).toMatch(words);
});
