import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test, vi } from 'vitest';
import { compare } from '../../scripts/evals/compare/compare.ts';
import { code, listSentences, table } from '../../scripts/report/markdown.ts';
import { renderComparisonSummary, renderValidationSummary } from '../../scripts/report/summary.ts';
import { writeSummary } from '../../scripts/report/summary-file.ts';
import { answerRows, examFiles, parseRow } from '../support/exam.ts';
import { holds } from '../support/property.ts';
import { openLab } from '../support/scratch.ts';

const PIECES = [
  '`',
  '``',
  '|',
  '\\',
  '\n\n# ',
  '<img src=x>',
  '![a](https://example.com)',
  '@octocat',
  '#12',
  ' ',
  '\r',
];
const MARKUP = PIECES.join('');

const parse = (text) =>
  new MarkdownIt({ html: true, linkify: true }).parse(text, {}).flatMap((token) => token.children ?? token);

/** What a forge would act on: links, images, HTML, and mentions outside code. */
const findLive = (text) =>
  parse(text).filter(({ type, content }) => /link|image|html/.test(type) || (type === 'text' && /@|#\d/.test(content)));

test('any text stays one code span, in a list and in a table', () => {
  holds(fc.array(fc.constantFrom(...PIECES)), (pieces) => {
    const text = `a${pieces.join('')}`;
    const tokens = parse(`${listSentences([text], 1)}\n\n${table(['A', 'B'], [[code(text, 400), 'last']])}`);
    const shown = text.replace(/\s+/g, ' ').trim();
    expect(tokens.map(({ content }) => content).filter(Boolean)).toEqual([shown, 'A', 'B', shown, 'last']);
  });
});

test('a summary has the verdict, the exam, the cost, and no held-out row even when one broke a gate', async () => {
  const lab = openLab({ files: examFiles({ more: '## Gate quiet\n\n- reply lacks `secret`\n' }) });
  const answer = answerRows(({ number }) => number > 0);
  lab.respond = (turn) => (parseRow(turn.prompt)?.number === 5 ? `secret ${turn.prompt}` : answer(turn));
  const { run, text: terminal } = await lab.validate();
  const { text } = renderValidationSummary(run);
  expect([terminal.includes('hidden5'), /hidden\d/.test(text)]).toEqual([true, false]);
  for (const part of [
    '## ` greeter ` on claude: no-ship',
    'Exam: right on 38 of 40 unseen rows',
    '| ` billing ` | 9 of 10 | ` shipping ×1 ` |',
    '1 held-out row broke a gate.',
    'Gates broken in the exam: ` quiet `.',
    'Cost: $0.45 in 45 calls now',
  ])
    expect(text).toContain(part);
});

test('it names what was fixed and broken, quotes replies as text, and fits in a comment', async () => {
  const many = Array.from({ length: 200 }, (_, n) => `## Case c${n}\n\n> Say ${n}.\n\n- reply contains \`ok\`\n`);
  const lab = openLab({ suite: { keys: 'scores: false\n', more: many.join('\n') } });
  lab.respond = ({ prompt }) => (prompt.includes('one') ? 'ok' : MARKUP.repeat(50));
  const { run } = await lab.validate();
  const shipped = [
    { id: 'one', status: 'failed', score: 0, costUsd: 0 },
    { id: 'two', status: 'passed', score: 0, costUsd: 0 },
  ];
  const { text } = renderValidationSummary({ ...run, earlier: { ...run.earlier, shipped: { cases: shipped } } });
  for (const part of ['- Fixed: ` one `\n- Broken: ` two `', '@octocat', 'and 194 more']) expect(text).toContain(part);
  expect([findLive(text), text.length < 10_000]).toEqual([[], true]);
});

test('a comparison gives each variant a row', async () => {
  const lab = openLab({ suite: { keys: 'scores: false\n' } });
  lab.respond = ({ prompt, variant }) => (variant.model === '@a|b' && prompt.includes('two') ? 'No.' : 'ok');
  const { text } = renderComparisonSummary(
    await compare(lab.load(), lab.request({ with: ['model:@a|b'] }), lab.dependencies()),
  );
  expect(text).toContain('| ` model:@a\\|b ` | 4 of 5 | unclear | ` two ` |  | $0.01 |');
  expect([findLive(text), text.endsWith('Cost: $0.10 in 10 calls now.')]).toEqual([[], true]);
});

test("a file takes several summaries, renews its own, and keeps everybody else's text", () => {
  const { root } = openLab();
  const file = join(root, 'summary.md');
  const readWords = () =>
    readFileSync(file, 'utf8')
      .replace(/<!--.*-->/g, '')
      .trim()
      .split(/\s+/);
  writeFileSync(file, '');
  writeSummary(file, { id: 'a', text: 'first' });
  writeSummary(file, { id: 'b', text: 'other×' });
  writeFileSync(file, `mine\n${readFileSync(file, 'utf8')}too`.replaceAll('\n', '\r\n'));
  writeSummary(file, { id: 'a', text: '$&second' });
  expect(readWords()).toEqual(['mine', '$&second', 'other×', 'too']);

  writeFileSync(file, 'mine');
  expect(() => writeSummary(file, { id: 'a', text: 'first' })).toThrow('agentspawn did not write it');
  for (const path of [root, '']) expect(() => writeSummary(path, { id: 'a', text: '' })).toThrow('is not a file');
  vi.stubEnv('GITHUB_STEP_SUMMARY', file);
  writeSummary(file, { id: 'a', text: 'first' });
  expect(readWords()).toEqual(['mine', 'first']);
});
