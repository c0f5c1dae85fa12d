import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import writeWorkbook from 'write-excel-file/node';
import { loadDesign } from '../../scripts/agent/load.ts';
import { hashParts } from '../../scripts/agent/parts.ts';
import { findExam, listRowCases } from '../../scripts/dataset/rows.ts';
import { evaluate } from '../../scripts/evals/evaluate.ts';
import { toRowCases } from '../../scripts/evals/prepare/cases.ts';
import { buildValidationSpec } from '../../scripts/evals/validation/spec.ts';
import { briefHash } from '../../scripts/workspace/agent.ts';
import { recordApproval } from '../../scripts/workspace/evidence.ts';
import { answerRows, examFiles, makeRows, parseRow, rowFiles } from '../support/exam.ts';
import { openLab } from '../support/scratch.ts';

const ROWS = makeRows('hidden', 30);
const toWorkbook = () => writeWorkbook(ROWS.map(Object.values)).toBuffer();
const toEncoded = () => rowFiles([], ROWS)['evals/held-out.bin'];

/** With 40 held-out rows, and an approval that names no version of the rules. */
function openOlderAgent(files, more = '') {
  const exam = examFiles({ keys: 'scores: false\nfixture: room\n', more });
  const lab = openLab({ files: { ...exam, 'evals/room/a.txt': 'A.', ...files } });
  const parts = hashParts(loadDesign(lab.agent).value);
  recordApproval(lab.agent, { brief: briefHash(lab.agent), parts, code: {}, projects: [], hosts: ['claude'] });
  return Object.assign(lab, { respond: answerRows(() => true) });
}

/** As a release that did not know that they were seen. */
async function answerEveryRow(lab) {
  const loaded = lab.load();
  const dependencies = lab.dependencies();
  const { spec, source } = await buildValidationSpec(loaded, lab.request(), dependencies);
  const design = findExam(loaded);
  const cases = toRowCases(source, design, listRowCases(design, design.examples.heldOut), 'exam');
  const assignments = cases.map(({ id }) => ({ variant: 'agent', case: id, required: 1, wanted: 1 }));
  await evaluate({ variants: spec.variants, cases, assignments }, dependencies.openExam(), { limits: lab.request() });
}

test.each([
  ['docs/tickets.xlsx', toWorkbook],
  ['notes/tickets.xlsx', toWorkbook],
  ['docs/tickets.html', () => ROWS.map(({ Message }) => `<p>${Message.replaceAll(' ', '&#32;')}</p>`).join('')],
  ['evals/room/dump.gz', () => gzipSync(JSON.stringify(ROWS))],
  ['evals/room/held-out.bin', toEncoded],
  [
    'docs/large.db',
    () => Buffer.concat([Buffer.alloc(21 * 2 ** 20, '\0\xff', 'latin1'), Buffer.from(JSON.stringify(ROWS))]),
  ],
])('rows in %s are seen, whatever the approval', async (path, create) => {
  const lab = openOlderAgent({ [path]: await create() });
  expect(await lab.validate()).toMatchObject({ verdict: 'incomplete', exam: { seen: 30, total: 0 } });
});

test('an encoded backup that no trial gets shows no row', async () => {
  const lab = openOlderAgent({ 'evals/held-out.bak': toEncoded() });
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', exam: { seen: 0, total: 40 } });
});

test.each([
  ['docs/tickets.xlsx', 'incomplete', 10],
  ['evals/room/tickets.xlsx', 'incomplete', 10],
  ['notes/tickets.xlsx', 'ship', 40],
])('stored replies count only if their trials could not read %s', async (path, verdict, total) => {
  const lab = openOlderAgent({ [path]: await toWorkbook() });
  await answerEveryRow(lab);
  expect(await lab.validate()).toMatchObject({ verdict, exam: { total } });
});

test('a gate that such a reply broke still counts', async () => {
  const lab = openOlderAgent({ 'docs/tickets.xlsx': await toWorkbook() }, '## Gate calm\n\n- reply lacks `panic`\n');
  lab.respond = ({ prompt }) => (parseRow(prompt)?.number === 0 ? 'panic' : parseRow(prompt)?.label);
  await answerEveryRow(lab);
  expect((await lab.validate()).verdict).toBe('no-ship');
});
