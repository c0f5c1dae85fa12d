import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readExamWording } from '../../scripts/batch/wording.ts';
import { extractText } from '../../scripts/documents/read.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { followGuide, openGuide } from '../support/guides.ts';

/** The right answers to the cases, by the vendor in each. */
const CASES = {
  Alder: { total: 300 },
  Birch: { date: '2026-04-02' },
  Cedar: { number: '000052' },
  Damson: { vendor: 'Damson Dynamos' },
  Elm: { number: null },
  Fir: { total: 640 },
};

const toAnswer = (row) => ({
  vendor: row.Vendor,
  number: row.Number,
  date: row.Date.split('/').reverse().join('-'),
  total: Number(row.Total.replace(',', '')),
});

test('the guide for documents, as written, delivers the invoice-reader example, which is clean', async () => {
  const guide = openGuide('invoice-reader');
  const { agent } = guide;
  let answers;
  guide.respond = ({ prompt }) => {
    answers ??= [
      ...Object.entries(CASES),
      ...lintAgent(agent).value.examples.heldOut.map((row) => [row.File, toAnswer(row)]),
    ];
    return JSON.stringify(answers.find(([cue]) => prompt.includes(cue))[1]);
  };

  const results = await followGuide('docs/documents.md');
  const { value: loaded, findings } = lintAgent(agent);
  const { practice, heldOut } = loaded.examples;
  expect(findings).toEqual([]);
  expect(results).toMatchObject([
    { command: 'examples', rows: 60 },
    { command: 'approve', approved: true },
    { command: 'validate', verdict: 'ship', exam: { passed: heldOut.length, total: heldOut.length, seen: 0 } },
    { command: 'deliver', delivered: true },
  ]);

  const pdf = practice.find((row) => row['file type'] === 'PDF');
  const bytes = readFileSync(join(guide.root, 'invented-invoices/files', pdf.File));
  expect(extractText(pdf.File, bytes)).toContain(`To pay ${pdf.Total}`);
  expect(new Set(heldOut.map((row) => row['file type']))).toEqual(new Set(['TXT', 'EML', 'PDF', 'PNG']));
  expect(readExamWording(agent.workspace, join(agent.dir, 'agent.md'))).toEqual({
    template: 'Read {{File}}.',
    column: 'File',
    hasFiles: true,
  });
});
