import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { validateAndRecord } from '../../scripts/api/validate.ts';
import { readExamWording } from '../../scripts/batch/wording.ts';
import { update } from '../../scripts/cli/commands/examples/change.ts';
import { splitTable } from '../../scripts/cli/commands/examples/table.ts';
import { extractText } from '../../scripts/documents/read.ts';
import { summariseValidation } from '../../scripts/evals/validation/summary.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { renderJson } from '../../scripts/report/json.ts';
import { agentAt, fingerprint } from '../../scripts/workspace/agent.ts';
import { memoryDependencies } from '../support/memory.ts';
import { ROOT } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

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

test('the invoice-reader example is clean, and ships when its scripted answers are right', async () => {
  const lab = openLab();
  const agent = agentAt(lab.root, 'invoice-reader');
  const made = join(lab.root, 'invented');
  const files = join(made, 'files');
  cpSync(join(ROOT, 'reference/examples/invoice-reader'), agent.dir, { recursive: true });
  execFileSync(process.execPath, [join(ROOT, 'reference/examples/make-invoices.cjs'), made]);
  const options = { files, label: ['Vendor', 'Number', 'Date', 'Total'] };
  await update(agent, (old) => splitTable(agent, old, join(made, 'answers.csv'), ['File'], options));
  const { value: loaded, findings } = lintAgent(agent);
  expect(findings).toEqual([]);

  const { practice, heldOut } = loaded.examples;
  const pdf = practice.find((row) => row['file type'] === 'PDF');
  expect(extractText(pdf.File, readFileSync(join(files, pdf.File)))).toContain(`To pay ${pdf.Total}`);
  expect(new Set(heldOut.map((row) => row['file type']))).toEqual(new Set(['TXT', 'EML', 'PDF', 'PNG']));

  const answers = [...Object.entries(CASES), ...heldOut.map((row) => [row.File, toAnswer(row)])];
  lab.respond = ({ prompt }) => JSON.stringify(answers.find(([cue]) => prompt.includes(cue))[1]);
  const request = lab.request({ fingerprint: fingerprint(agent) });
  const { run } = await validateAndRecord(loaded, request, memoryDependencies(agent, lab));
  expect(practice.length + heldOut.length).toBe(60);
  expect(renderJson(run, summariseValidation(run))).toMatchObject({
    verdict: 'ship',
    exam: { passed: heldOut.length, total: heldOut.length, seen: 0 },
  });
  expect(readExamWording(lab.root, join(agent.dir, 'agent.md'))).toEqual({
    template: 'Read {{File}}.',
    column: 'File',
    hasFiles: true,
  });
});
