import { existsSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runBatch } from '../../scripts/batch/batch.ts';
import { readInput } from '../../scripts/batch/input.ts';
import { BatchJournal } from '../../scripts/batch/journal.ts';
import { readTable } from '../../scripts/dataset/tables/read.ts';
import { listFiles } from '../../scripts/workspace/files.ts';
import { put } from '../support/pack.ts';
import { openLab, sandbox } from '../support/scratch.ts';

const PNG = Buffer.concat([Buffer.from('89504e470d0a1a0a', 'hex'), Buffer.from('IEND')]);
const EXAM = { template: 'Read {{Scan}}.', column: 'Scan', hasFiles: true };

function open(files) {
  const { root } = openLab();
  const at = (path) => join(root, path);
  for (const [name, content] of Object.entries(files)) put(at(name), content);
  const calls = [];
  async function run({ out = 'inbox/answers.xlsx', each = 'inbox', respond = () => 'Done.', host, ...source } = {}) {
    calls.length = 0;
    const ask = async (prompt, cwd) => {
      const names = cwd === root ? [] : listFiles(cwd);
      calls.push({ prompt, cwd, files: names.map((name) => [name, readFileSync(join(cwd, name), 'utf8')]) });
      return {
        reply: respond(prompt, cwd),
        calls: names.map((name) => ({ name: 'Read', input: { file_path: name }, output: '' })),
        usage: { inputTokens: 1, outputTokens: 1, costUsd: 0 },
      };
    };
    const input = await readInput({
      each: at(each),
      out: at(out),
      exam: EXAM,
      canReadFiles: async () => true,
      ...source,
    });
    const batch = { ...input, host, version: { identity: 'a', isUnchanged: () => true }, cwd: root, ask };
    const options = { concurrency: 2, maxCost: 20, timeout: 1, signal: new AbortController().signal };
    const result = await runBatch(batch, new BatchJournal(at(out)), options);
    const { rows } = (await readTable(at(out), input.table.columns[0])).value;
    return { ...result, cells: rows.map(({ row }) => row) };
  }
  return { at, calls, run, prompts: () => calls.map(({ prompt }) => prompt).sort() };
}

test("each call gets only its own file, in the exam's words, and a file that cannot be given is a failed row", async () => {
  const { run, calls, at } = open({
    'inbox/a.txt': 'First',
    'inbox/may/b.txt': Buffer.from('\uFEFFSecond', 'utf16le'),
    'inbox/CLAUDE.md': 'Notes',
    'inbox/old.doc': 'Old',
    'inbox/.DS_Store': 'x',
  });
  symlinkSync(at('inbox/a.txt'), at('inbox/z.txt'));
  expect((await run({ respond: () => '{"total": 1.50}' })).cells).toMatchObject([
    { file: 'CLAUDE.md', status: 'failed', error: expect.stringContaining('Rename it') },
    { file: 'a.txt', status: 'answered', total: '1.50' },
    { file: 'may/b.txt', status: 'answered' },
    { file: 'old.doc', status: 'failed', error: expect.stringContaining('cannot read DOC') },
    { file: 'z.txt', status: 'failed', error: expect.stringContaining('link') },
  ]);
  expect(calls).toMatchObject([
    { prompt: 'Read a.txt.', files: [['a.txt', 'First']] },
    { prompt: 'Read may/b.txt.', files: [['may/b.txt', 'Second']] },
  ]);
  expect(calls.filter(({ cwd }) => existsSync(cwd))).toEqual([]);
});

test('a second run goes by content, and takes no output for an input', async () => {
  const { run, prompts, at } = open({
    'inbox/a.txt': '1',
    'inbox/b.txt': '2',
    'inbox/c.txt': '3',
    'inbox/june.txt': '4',
  });
  await run({ out: 'inbox/first.csv' });
  await run({ respond: (prompt) => (prompt.includes('june') ? 'From june.txt' : '7') });
  put(at('inbox/b.txt'), 'changed');
  renameSync(at('inbox/c.txt'), at('inbox/d.txt'));
  renameSync(at('inbox/june.txt'), at('inbox/july.txt'));
  expect(await run()).toMatchObject({ rows: 4, answered: 4 });
  expect(prompts()).toEqual(['Read b.txt.', 'Read july.txt.']);

  put(at('inbox/b.txt'), '');
  expect(await run()).toMatchObject({ rows: 4, partial: at('inbox/answers.partial.xlsx') });
  rmSync(at('inbox/b.txt'));
  expect(await run()).toMatchObject({ rows: 3, calls: 0, partial: undefined });
});

test('no input is overwritten, by the output or by the agent', async () => {
  const { run, at } = open({ 'inbox/a.txt': 'Mine', 'inbox/list.csv': 'Name\nx\n' });
  await expect(run({ out: 'inbox/list.csv' })).rejects.toThrow('Move it away');
  const respond = (_, cwd) => {
    put(join(cwd, 'a.txt'), 'Changed');
    return 'Done.';
  };
  expect(await run({ respond })).toMatchObject({ answered: 2, discarded: 2 });
  expect(await run()).toMatchObject({ calls: 0, discarded: 2 });
  expect(readFileSync(at('inbox/a.txt'), 'utf8')).toBe('Mine');
  await expect(run({ each: 'inbox/answers.xlsx', prompt: '{{file}}' })).rejects.toThrow('is the input');
});

test('a file that changes before its turn gets no answer under its old content', async () => {
  const { run, at } = open({ 'inbox/a.txt': '1', 'inbox/b.txt': '2', 'inbox/c.txt': '3' });
  const respond = () => {
    put(at('inbox/c.txt'), 'changed');
    return 'Done.';
  };
  expect((await run({ respond })).cells[2]).toMatchObject({
    status: 'failed',
    error: expect.stringContaining('changed'),
  });
});

test('a file that the host cannot read is a failed row, and costs no call', async () => {
  const large = Buffer.concat([PNG, Buffer.alloc(21 * 1024 * 1024)]);
  const { run, prompts } = open({ 'inbox/large.png': large, 'inbox/small.png': PNG });
  expect((await run({ host: 'gemini' })).cells[0].error).toContain('over 20 MB');
  expect(prompts()).toEqual(['Read small.png.']);
});

test("a table's rows name their files, in whichever column", async () => {
  const table = 'Order,Attachment\nP,scans/a.txt\nQ,B\nR,gone.txt\nS,../t.csv\n';
  const { run, prompts, at } = open({ 't.csv': table, 'scans/a.txt': '1', 'scans/b.txt': '2', 'other/x.txt': '3' });
  const source = { each: 't.csv', files: at('scans'), out: 'out.csv' };
  expect((await run(source)).cells.map(({ error }) => error)).toEqual([
    '',
    '',
    expect.stringContaining('no such file'),
    expect.stringContaining('out of the folder'),
  ]);
  expect(prompts()).toEqual(['Read a.txt.', 'Read b.txt.']);
  await expect(run({ ...source, files: undefined })).rejects.toThrow('--files');
  await expect(run({ ...source, files: at('other') })).rejects.toThrow('No cell');
  put(at('t.csv'), 'Front,Back\na.txt,b.txt\n');
  await expect(run(source)).rejects.toThrow('both name files');
  await run({ ...source, prompt: 'See {{Back}}' });
  expect(prompts()).toEqual(['See b.txt']);
});

test.for([
  ['whose exam gave it text', { exam: { template: 'Route: {{Message}}', column: 'Message', hasFiles: false } }],
  ['with no tool to read', { prompt: 'Route: {{file}}', canReadFiles: async () => false }],
])("an agent %s gets the file's text", async ([, source]) => {
  const { run, prompts } = open({ 'inbox/a.txt': 'My {{file}} broke.\r\n', 'inbox/b.png': PNG });
  expect((await run(source)).cells[1].error).toContain('no text');
  expect(prompts()).toEqual(['Route: My {{file}} broke.']);
});

test("with the real claude, a project's agent reads its own file and its docs, and not its neighbour", async () => {
  const box = await sandbox();
  const body = 'You read invoices by .claude/agent-files/reader/rules.md.';
  box.put('.claude/agents/reader.md', `---\nname: reader\ndescription: Reads.\ntools: Read\n---\n${body}`);
  box.put('.claude/agent-files/reader/rules.md', 'ROUND NOTHING');
  const rules = box.path('.claude/agent-files/reader/rules.md');
  box.put('inbox/a.txt', 'Total 12.50');
  box.put('inbox/b.msg', 'NEIGHBOUR');
  const steps = [
    { tool: 'Read', input: { file_path: 'a.txt' } },
    { tool: 'Read', input: { file_path: box.path('inbox/b.msg') } },
    { tool: 'Read', input: { file_path: rules } },
    '{"total": 12.50}',
  ];
  const seen = [];
  box.model.respond = ({ raw }) => steps[seen.push(raw) - 1];
  const args = ['run', 'reader', '--each', 'inbox', '--out', 'inbox/out.xlsx', '--json'];
  expect(await box.agentspawn(args)).toMatchObject({
    code: 3,
    json: { rows: 2, answered: 1, failed: 1 },
    stderr: expect.stringContaining('temporary folder'),
  });
  expect(seen[0]).toContain(rules);
  expect(seen[3]).toContain('ROUND NOTHING');
  expect(seen[2]).toContain('Total 12.50');
  expect(seen[2]).toMatch(/denied|permission/);
  expect(seen[2]).not.toContain('NEIGHBOUR');
  expect((await readTable(box.path('inbox/out.xlsx'), 'file')).value.rows[0].row.total).toBe('12.50');
});

test("the user is told that a call lacks the exam's starting files", async () => {
  const { run } = open({ 'inbox/a.txt': 'First' });
  const warnings = [];
  const warn = (message) => warnings.push(message);
  await run({ warn });
  await run({ warn, hasStartingFiles: true, canReadFiles: async () => false });
  expect(warnings).toEqual([]);
  await run({ warn, hasStartingFiles: true });
  expect(warnings).toEqual([expect.stringContaining('may not hold')]);
});

test('a doubt about how the table reads is passed on', async () => {
  const { run } = open({ 'in.tsv': 'Message\tQueue\n"Never again\tbilling\nMy TV is 27"\treturns\n' });
  const warnings = [];
  const warn = (message) => warnings.push(message);
  const { cells } = await run({ each: 'in.tsv', out: 'out.csv', prompt: '{{Message}}', exam: undefined, warn });
  expect(cells).toHaveLength(2);
  expect(warnings).toEqual([expect.stringContaining('read as rows')]);
});
