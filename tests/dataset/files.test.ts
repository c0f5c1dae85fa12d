import { appendFileSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listAnswerPaths } from '../../scripts/agent/answer-paths.ts';
import { examples } from '../../scripts/cli/commands/examples.ts';
import { readInput } from '../../scripts/dataset/columns.ts';
import { readExamples } from '../../scripts/dataset/examples.ts';
import { findRowFile } from '../../scripts/dataset/files/row-file.ts';
import { readContent } from '../../scripts/dataset/files/store.ts';
import { findSeenInputs } from '../../scripts/dataset/seen/seen.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { hashFiles } from '../../scripts/workspace/checkout.ts';
import { listFiles } from '../../scripts/workspace/files.ts';
import { hash } from '../../scripts/workspace/hash.ts';
import { invokeAs } from '../../scripts/workspace/invocation.ts';
import { bash, converse, read } from '../support/conversation.ts';
import { docxOf, paragraph, pdfOf } from '../support/documents.ts';
import { put } from '../support/pack.ts';
import { createRepository } from '../support/repository.ts';
import { FILE_SECTION, makeInvoice, makeInvoices, makeScan, putInvoices, readerFiles } from '../support/row-files.ts';
import { openLab, openLabIn, sandbox } from '../support/scratch.ts';
import { cloneOf, IN_PROJECT, openTeam } from '../support/team.ts';

const run = ({ root }, path, options = {}) =>
  invokeAs({ folder: root, command: 'examples', onWait: () => {} }, () => examples('greeter', path, options));

function split(lab, invoices, options = {}, dir = lab.root) {
  putInvoices(dir, invoices);
  return run(lab, join(dir, 'answers.csv'), {
    input: ['File'],
    label: ['Total'],
    files: join(dir, 'inbox'),
    ...options,
  });
}

async function openReader(invoices, design = {}, options = {}) {
  const lab = openLab({ files: readerFiles(design) });
  const { json, text } = await split(lab, invoices, options);
  return Object.assign(lab, { json, text });
}

const load = (lab) => readExamples(lab.agent).value;
const listNames = (rows) => rows.map(({ File }) => File).sort();
const findHeldOut = (lab, invoices) => invoices.filter(({ name }) => listNames(load(lab).heldOut).includes(name));
const listFindings = (lab, rule) => lintAgent(lab.agent).findings.filter((finding) => finding.rule === rule);

function listSeen(lab) {
  const rows = load(lab);
  const toInput = (row) => readInput(row, rows);
  const seen = findSeenInputs(lab.agent, rows.heldOut.map(toInput));
  return listNames(rows.heldOut.filter((row) => seen.has(toInput(row))));
}

/** Right only when the trial has that invoice's content under the name in the prompt. */
const answerFrom =
  (invoices) =>
  ({ prompt, tree }) => {
    const [, name] = /^Read (.*) now/.exec(prompt) ?? [];
    return name && (invoices.find(({ content }) => hash(content) === tree[name]?.hash)?.total ?? 'No file.');
  };

describe('a split', () => {
  test('without --files says that the agent gets only the names', async () => {
    const { text } = await openReader(makeInvoices(4), {}, { files: undefined });
    expect(text).toMatch(/"File" holds names of files.*--files/);
  });

  test('keeps out of the exam the rows that were practice when --files was forgotten', async () => {
    const invoices = makeInvoices(20).map((invoice) => ({ ...invoice, cell: invoice.name.replace('.txt', '') }));
    const lab = await openReader(invoices, {}, { files: undefined });
    const shown = listNames(load(lab).practice).map((name) => `${name}.txt`);
    for (const name of ['examples.csv', 'held-out.bin']) rmSync(join(lab.agent.dir, 'evals', name));
    await split(lab, invoices);
    expect(listNames(load(lab).practice)).toEqual(expect.arrayContaining(shown));
    expect(load(lab).heldOut.length).toBeGreaterThan(0);
  });

  test('copies practice files, hides the rest with their names, and leaves the folder as it is', async () => {
    const invoices = [...makeInvoices(10), makeScan(50), makeScan(51)];
    const lab = await openReader(invoices);
    expect(lab.json).toMatchObject({ practice: 6, heldOut: 6, columns: ['File', 'Total', 'file type', 'file id'] });
    const { practice, heldOut } = load(lab);
    expect(new Set([...practice, ...heldOut].map((row) => row['file type']))).toEqual(new Set(['TXT', 'PNG']));
    expect(listFiles(join(lab.agent.dir, 'evals/practice-files'))).toEqual(listNames(practice));
    const paths = listFiles(lab.agent.dir);
    const all = Buffer.concat([
      Buffer.from(paths + lab.text),
      ...paths.map((path) => readFileSync(join(lab.agent.dir, path))),
    ]);
    expect(invoices.filter(({ name, content }) => !all.includes(name) && !all.includes(content))).toEqual(
      findHeldOut(lab, invoices),
    );
    const inbox = join(lab.root, 'inbox');
    expect(invoices.filter(({ name, content }) => hash(readFileSync(join(inbox, name))) !== hash(content))).toEqual([]);
    expect(listFiles(inbox)).toHaveLength(12);
    expect(listAnswerPaths(lab.load())).toContain(inbox);
  });

  test('counts copies and look-alikes once, and keeps them on one side', async () => {
    const invoices = makeInvoices(8).flatMap(({ name, content, total }) => [
      { name, content, total },
      { name: `copy of ${name}`, content: `\uFEFF${content.replaceAll('\n', '\r\n')}`, total },
      { name: `fwd ${name}`, content: `${content}Thanks, Ann\n`, total },
    ]);
    const lab = await openReader(invoices);
    expect(lab.json).toMatchObject({ duplicates: 8, heldOut: 12, heldOutCounted: 4, practiceCounted: 4 });
    expect(new Set(load(lab).heldOut.map(({ Total }) => Total)).size).toBe(4);
  });

  test('stores a PDF as it is, and a DOCX and an encoded e-mail as text, and knows each by its words', async () => {
    const words = makeInvoices(3).map(({ content }) => content.slice(0, 55));
    const mail = `Subject: Bill\nContent-Transfer-Encoding: base64\n\n${btoa(words[2])}\n`;
    const documents = [
      { name: 'a.pdf', content: pdfOf([words[0]]), total: 1 },
      { name: 'b.docx', content: docxOf(paragraph(words[1])), total: 2 },
      { name: 'c.eml', content: mail, total: 3 },
    ];
    const lab = await openReader(documents, {}, { heldOut: 100 });
    const { heldOut, files } = load(lab);
    const given = heldOut.map((row) => [row.File, String(readContent(lab.agent, findRowFile(row, files).hash))]);
    expect(Object.fromEntries(given)).toEqual({
      'a.pdf': String(documents[0].content),
      'b.docx.txt': `${words[1]}\n`,
      'c.eml': `Subject: Bill\n\n${words[2]}\n`,
    });
    expect(listSeen(lab)).toEqual([]);
    lab.put('notes/samples.md', `${words.join('\n\n')}\n\nSubject: Bill\n${words[2]}`);
    expect(listSeen(lab)).toEqual(['a.pdf', 'b.docx.txt', 'c.eml']);
  });

  test('keeps the questions about one file together', async () => {
    const lab = openLab();
    const scans = Array.from({ length: 8 }, (_, at) => makeScan(at));
    putInvoices(lab.root, scans);
    const lines = scans.flatMap(({ name }, at) => [`Who,${name},v${at}\n`, `When,${name},d${at}\n`]);
    const table = put(join(lab.root, 'questions.csv'), `Question,File,Answer\n${lines.join('')}`);
    await run(lab, table, { input: ['Question', 'File'], label: ['Answer'], files: join(lab.root, 'inbox') });
    const { practice, heldOut } = load(lab);
    expect(heldOut).toHaveLength(8);
    expect(listNames(heldOut).filter((name) => listNames(practice).includes(name))).toEqual([]);
  });

  test('gives the line of each cell that names no usable file, and writes no rows', async () => {
    const lab = openLab();
    const twins = ['a/x.txt', 'b/x.txt'].map((name, at) => ({ ...makeInvoice(at), name }));
    const cells = ['secret.txt', 'x.txt', '../answers.csv', 'link.txt', 'gone.txt'].map((cell) => ({ cell, total: 1 }));
    putInvoices(lab.root, twins);
    symlinkSync(join(lab.root, 'answers.csv'), join(lab.root, 'inbox/link.txt'));
    const { message } = await split(lab, [...twins, ...cells]).catch((error) => error);
    expect(message.split('\n')).toEqual(
      [
        /csv:4: No file .* 1 more line: 8\./,
        /csv:5: Two files/,
        /csv:6: This path leads out/,
        /csv:7: This is a link/,
      ].map((line) => expect.stringMatching(line)),
    );
    expect(message).not.toContain('secret');
    await expect(split(lab, [{ ...makeInvoice(3), name: 'CLAUDE.md' }])).rejects.toThrow(/csv:2: .* for instructions/);
    expect(load(lab)).toBeUndefined();
  });

  test('again follows renamed files, tells files of one name apart, and moves no row', async () => {
    const invoices = makeInvoices(8);
    const lab = await openReader(invoices);
    const held = findHeldOut(lab, invoices).map(({ name }) => `new ${name}`);
    await split(
      lab,
      invoices.map((invoice) => ({ ...invoice, name: `new ${invoice.name}` })),
    );
    expect(listNames(load(lab).heldOut)).toEqual(held.sort());
    const namesakes = invoices.map(({ name }, at) => ({ ...makeInvoice(20 + at), name: `new ${name}` }));
    expect((await split(lab, namesakes)).json).toMatchObject({ practice: 8, heldOut: 8, heldOutCounted: 8 });
    await run(lab, undefined, { reveal: true });
    const folder = join(lab.agent.dir, 'evals/practice-files');
    const copies = Object.values(hashFiles(folder, listFiles(folder)));
    expect(new Set(copies)).toEqual(new Set([...invoices, ...namesakes].map(({ content }) => hash(content))));
    await expect(split(lab, invoices, { files: undefined })).rejects.toThrow(/Add --files/);
  });
});

describe('an exam', () => {
  test('gives each trial its own file, and is not paid for again by a teammate or after a reveal', async () => {
    const team = openTeam();
    const invoices = [...makeInvoices(36), ...[50, 51, 52, 53].map((number) => makeScan(number))];
    const author = team.join('author', { files: readerFiles({ brief: IN_PROJECT }) });
    await split(author, invoices, {}, team.root);
    rmSync(join(team.root, 'inbox'), { recursive: true });
    const given = [];
    author.respond = (call) => {
      if (call.prompt.startsWith('Read')) given.push(...Object.keys(call.tree).filter((path) => !path.startsWith('.')));
      return answerFrom(invoices)(call);
    };
    await author.ship();
    expect(given.sort()).toEqual(listNames(load(author).heldOut));
    expect(author.read('evidence.json')).not.toMatch(new RegExp(given.join('|')));

    const teammate = team.join('teammate', cloneOf(author, '-c', 'core.autocrlf=true'));
    teammate.respond = answerFrom(invoices);
    expect(await teammate.verify()).toMatchObject({ text: 'greeter: verified' });
    const free = { verdict: 'ship', exam: { passed: 20, total: 20 }, made: { agent: 0 } };
    expect(await teammate.validate()).toMatchObject(free);
    expect(await teammate.practise()).toMatchObject({ practice: { passed: 20, total: 20 } });
    for (const name of listFiles(teammate.agent.dir, 'evals/stored-files')) teammate.put(name, 'changed');
    expect((await teammate.verify()).text).toMatch(/stored-files.* was changed, like 19 other files/);

    author.sit();
    await split(author, makeInvoices(2, 60), {}, team.root);
    await expect(async () => author.deliver()).rejects.toThrow();
    await run(author, undefined, { reveal: true });
    author.approve();
    expect(await author.validate()).toMatchObject({ exam: { passed: 20, total: 20 }, made: { agent: 0 } });
  });

  test('of a folder takes no table that lies among the documents for one of them', async () => {
    const section = '## Examples\n\n> Read {{file}} now.\n\n- judge: The summary is true.\n';
    const lab = openLab({ files: readerFiles({ section }) });
    putInvoices(lab.root, [...makeInvoices(3), { name: 'totals.csv', content: 'File,Total\na.txt,5\n' }]);
    const { json } = await run(lab, join(lab.root, 'inbox'), { heldOut: 0 });
    expect(json.practice).toBe(3);
    expect(json.warnings[0]).toMatch(/^Left out "totals.csv".* --files/);
  });

  test('of a folder shows the judge the text, and says what it leaves out', async () => {
    const section = '## Examples\n\n> Read {{file}} now.\n\n- judge: The summary is true.\n';
    const lab = openLab({ files: readerFiles({ section }) });
    const invoices = [makeScan(9), makeInvoice(1), { name: 'old.xls', content: 'x' }];
    putInvoices(lab.root, invoices);
    const { json } = await run(lab, join(lab.root, 'inbox'), { heldOut: 0 });
    expect(json).toMatchObject({ practice: 2, columns: ['file', 'file type', 'file id'] });
    expect(json.warnings[0]).toMatch(/^Left out "old.xls". .* Save it as CSV/);
    expect(listFindings(lab, 'judge-cannot-see')).toMatchObject([{ message: expect.stringContaining('(1 row)') }]);
    const shown = {};
    lab.judge = ({ prompt }) => {
      const { path, text } = JSON.parse(prompt).conversation[0].givenFile;
      shown[path] = text;
    };
    await lab.practise();
    expect(shown).toEqual({ [invoices[0].name]: null, [invoices[1].name]: invoices[1].content });
    await expect(run(lab, lab.root)).rejects.toThrow(/holds the agent itself/);
  });

  test("in a repository gives no trial the rows' files or their answers", async () => {
    const invoices = makeInvoices(12);
    const lab = openLab({ files: readerFiles({ keys: 'repo: shop\n' }) });
    const shop = join(lab.root, 'shop');
    const repository = createRepository(shop);
    await split(lab, invoices, {}, shop);
    const ref = repository.commit('Start', { 'main.js': '' });
    lab.editSuite((suite) => suite.replace('repo:', `ref: "${ref}"\nrepo:`));
    expect([...lab.load().repository.withheld].sort()).toEqual(
      ['answers.csv', ...invoices.map(({ name }) => `inbox/${name}`)].sort(),
    );
  });
});

describe('a held-out file is seen', () => {
  test('by its content, or its line of answers, and not in a listing', async () => {
    const invoices = [...makeInvoices(8), ...[50, 51, 52, 53, 54, 55].map((number) => makeScan(number, number))];
    const lab = await openReader(invoices, {}, { heldOut: 100 });
    const transcript = put(join(lab.root, 'generated-agents/.agentspawn/conversations/1.jsonl'), '"greeter"\n');
    const say = (record) => appendFileSync(transcript, `${JSON.stringify(record)}\n`);
    say({ stdout: [...listFiles(join(lab.root, 'inbox')), ...listFiles(lab.agent.dir)].join('\n') });
    expect(listSeen(lab)).toEqual([]);

    const [text, answered] = invoices;
    const [pasted, scaled, moved, copied] = invoices.slice(8);
    say({ stdout: text.content });
    say({ stdout: `${answered.name},${answered.total}` });
    say({ source: { type: 'base64', data: pasted.content.toString('base64') } });
    say({ file: { base64: 'AAAA', originalSize: scaled.content.length } });
    say({ type: 'tool_use', name: 'Read', input: { file_path: put(join(lab.root, 'other.png'), moved.content) } });
    lab.put('docs/sample.png', copied.content);
    expect(listSeen(lab)).toEqual([text, answered, pasted, scaled, moved, copied].map(({ name }) => name).sort());
    expect(listFindings(lab, 'seen-rows')).toMatchObject([{ file: join(lab.agent.dir, 'docs/sample.png') }]);
  });

  test.for([
    ['tesseract inbox/a.png -', ['a.png']],
    ['cd inbox && sed -n 90,99p "long one.txt"', ['long one.txt']],
    [`python3 -c "print(ocr('inbox/b.png'))"`, ['b.png']],
    ['for f in inbox/*.png; do tesseract $f -; done', ['a.png', 'b.png']],
    ['find inbox -type f | xargs head', ['a.png', 'b.png', 'long one.txt']],
    ['grep -r Total .', ['long one.txt'], './inbox/long one.txt:Total 301.50'],
    ['ls -l inbox/*.png | head; wc -c inbox/*; grep -rl Total .', [], 'inbox/a.png\n./inbox/long one.txt'],
    ['bin/agentspawn examples greeter inbox && git add inbox', []],
  ])('or not, after the shell ran %s', async ([command, seen, output = '']) => {
    const long = { ...makeInvoice(1), name: 'long one.txt' };
    const scans = ['a.png', 'b.png'].map((name, at) => ({ ...makeScan(at), name }));
    const lab = await openReader([long, ...scans], {}, { heldOut: 100 });
    const records = [
      { type: 'tool_use', name: 'Bash', input: { command, description: 'For greeter' } },
      { type: 'tool_result', content: output },
    ].map((block) => JSON.stringify({ cwd: lab.root, message: { content: [block] } }));
    put(join(lab.root, 'generated-agents/.agentspawn/conversations/1.jsonl'), records.join('\n'));
    expect(listSeen(lab)).toEqual(seen);
  });

  test('when the real client reads a copy of it, also one that it scales down', async () => {
    const box = await sandbox();
    const lab = openLabIn(box);
    const scans = [makeScan(1), makeScan(2, 2600, 12), makeScan(3, 9), makeScan(4, 10)];
    await split(lab, scans, { heldOut: 100 });
    const copies = scans.slice(0, 2).map(({ content }, at) => put(box.path(`${at}.png`), content));
    await converse(box).say('Work on greeter.', [
      ...copies.map(read),
      bash(`cd ${lab.root}; od inbox/${scans[3].name}`),
    ]);
    for (const copy of copies) rmSync(copy);
    expect(listSeen(lab)).toEqual([scans[0].name, scans[1].name, scans[3].name].sort());
  });
});

describe('lint refuses', () => {
  test.for([
    ['cannot-read-file', { brief: { tools: ['Glob'] } }],
    ['cannot-read-file', { brief: { tools: ['Read(docs/**)'] } }],
    ['lookup', { brief: { lookup: 2 } }],
    ['column', { section: FILE_SECTION.replace('{{File}}', 'it') }],
    ['row-file', { section: FILE_SECTION.replace('> Read', '```file={{File}}\nx\n```\n\n> Read') }],
  ])('with %s: %j', async ([rule, design]) => {
    const lab = await openReader(makeInvoices(4), design);
    expect(lintAgent(lab.agent).findings.filter(({ severity }) => severity === 'error')).toMatchObject([{ rule }]);
  });

  test('a folder that gives the label away', async () => {
    const sorted = makeInvoices(12).map(({ content }, at) => {
      const total = ['spam', 'ham'][at % 2];
      return { name: `${total}/${at}.txt`, content, total };
    });
    const lab = await openReader(sorted);
    expect(listFindings(lab, 'label-given')).toMatchObject([{ message: expect.stringMatching(/names or folders/) }]);
  });

  test.each([
    ['a total', (at) => `"1,${300 + at}.5"`, (at) => `Acme paid 1${300 + at}.50 EUR.txt`, 1],
    ['a date', (at) => `${13 + at}/03/2026`, (at) => `202603${13 + at}_acme.txt`, 1],
    ['a vendor', (at) => `Acme ${'abcdefghijkl'[at]}x Ltd`, (at) => `scan AcME${'abcdefghijkl'[at]}xLtd 7.txt`, 1],
    ['half of the totals', (at) => `${300 + at}.50`, (at) => `scan ${at} ${at % 2 ? 300 + at : 0}.50.txt`, 1],
    ['a word that all of them have', (at) => (at > 1 ? 'invoice' : 'credit'), (at) => `invoice ${at} of 12.txt`, 0],
  ])('names that hold %s', async (_, toLabel, toName, findings) => {
    const named = makeInvoices(12).map(({ content }, at) => ({ content, name: toName(at), total: toLabel(at) }));
    expect(listFindings(await openReader(named), 'label-given')).toHaveLength(findings);
  });

  test('an edited path and lost files, which a second split restores', async () => {
    const lab = await openReader(makeInvoices(4));
    rmSync(join(lab.agent.dir, 'evals/stored-files'), { recursive: true });
    lab.put('evals/examples.csv', lab.read('evals/examples.csv').replace(load(lab).practice[0].File, '../x.txt'));
    expect(listFindings(lab, 'row-file')).toMatchObject([
      { line: 2, file: expect.stringMatching(/examples.csv$/) },
      { message: expect.stringContaining('missing for 4 rows') },
    ]);
    await split(lab, makeInvoices(4));
    expect(listFindings(lab, 'row-file')).toEqual([]);
  });
});
