import { basename } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parseSource } from '../../scripts/formats/source.ts';
import { lintDocs, lintRowsReadable } from '../../scripts/lint/readable.ts';
import { configureAgent } from '../../scripts/render/config.ts';
import { docxOf, PNG, paragraph, pdfOf, utf16Of } from '../support/documents.ts';
import { definitionOf } from '../support/greeter.ts';

const DOCX = docxOf(paragraph('Returns close after 30 days.'));
const OWN = `\${AGENT_DIR}`;

function agentOf(files, brief = {}) {
  const contents = Object.entries(files).map(([path, content]) => ({ path, content: Buffer.from(content) }));
  return {
    agent: { dir: '/agent' },
    brief: { name: 'greeter', target: 'project', model: 'inherit', tools: ['Read'], hosts: ['claude'], ...brief },
    source: parseSource('/agent', contents).value,
  };
}

const withPrompt = (body, files, brief?) => agentOf({ 'agent.md': definitionOf('greeter', {}, body), ...files }, brief);
const findFile = ({ files }, end) => files.find(({ path }) => path.endsWith(end))?.content;

test.each([
  ['claude', { target: 'project', isTrial: true }],
  ['claude', { target: 'user', home: '/home' }],
  ['claude', { target: 'standalone', outerRules: [] }],
  ['codex', { target: 'served', home: '/home' }],
  ['gemini', { target: 'project' }],
])('on %s, in %o, the prompt names the text of a DOCX, and the original stays', (host, placement) => {
  const config = configureAgent(
    withPrompt(`Read ${OWN}/docs/Our rules.docx.`, { 'docs/Our rules.docx': DOCX }),
    host,
    placement,
  );
  expect(String(findFile(config, '/docs/Our rules.docx.txt'))).toBe('Returns close after 30 days.\n');
  expect(findFile(config, '/docs/Our rules.docx')).toEqual(DOCX);
  const prompt = config.turn.instructions ?? String(findFile(config, 'greeter.md') ?? findFile(config, 'CLAUDE.md'));
  expect(prompt).toContain('/docs/Our rules.docx.txt.');
});

test("only mentions of the file are redirected, and never a script's argument", () => {
  const kept = ['old-a.docx', 'a.docx.txt', 'letters/a.docx', 'run scripts/fill.py docs/a.docx'].join('\n');
  const files = {
    'docs/a.docx': DOCX,
    'docs/w.csv': utf16Of('é'),
    'docs/index.md': `[A](./a.docx), \`w.csv\`\n${kept}`,
  };
  const config = configureAgent(withPrompt('Help.', files), 'claude', { target: 'project' });
  expect(String(findFile(config, 'index.md'))).toBe(`[A](./a.docx.txt), \`w.csv.txt\`\n${kept}`);
  expect(String(findFile(config, 'w.csv.txt'))).toBe('é');
});

test("a skill's references get copies, and its assets do not", () => {
  const page = definitionOf('greeter', {}, 'See references/a.docx and assets/a.docx.');
  const skill = agentOf({ 'SKILL.md': page, 'references/a.docx': DOCX, 'assets/a.docx': DOCX }, { kind: 'skill' });
  const config = configureAgent(skill, 'claude', { target: 'project' });
  expect(String(findFile(config, 'SKILL.md'))).toContain('See references/a.docx.txt and assets/a.docx.\n');
  expect(config.files.map(({ path }) => path).filter((path) => path.endsWith('.txt'))).toEqual([
    '.claude/skills/greeter/references/a.docx.txt',
  ]);
});

const LARGE = Buffer.concat([PNG, Buffer.alloc(21 * 1024 * 1024)]);

test.each([
  ['what it can read', { 'docs/a.docx': DOCX, 'docs/a.png': LARGE, 'scripts/a.xlsx': DOCX }, {}, []],
  ['a workbook', { 'docs/a.xlsx': DOCX }, {}, ['a.xlsx error unreadable-doc']],
  ['a workbook, with a shell', { 'docs/a.xlsx': DOCX }, { tools: ['Bash'] }, ['a.xlsx warning doc-needs-script']],
  ['a damaged DOCX', { 'docs/a.docx': DOCX.subarray(0, 90) }, {}, ['a.docx error unreadable-doc']],
  ['a taken name', { 'docs/a.docx': DOCX, 'docs/a.docx.txt': 'Mine' }, {}, ['a.docx error unreadable-doc']],
  ['a PDF on Codex', { 'docs/a.pdf': pdfOf(['a']) }, { hosts: ['codex'] }, ['a.pdf error unreadable-doc']],
  ['a large image on Gemini', { 'docs/a.png': LARGE }, { hosts: ['gemini'] }, ['a.png error unreadable-doc']],
  [
    "a user's image on Gemini",
    { 'docs/a.png': PNG },
    { hosts: ['gemini'], target: 'user' },
    ['a.png error unreadable-doc'],
  ],
  ['an image on Cursor', { 'docs/a.png': PNG }, { hosts: ['cursor'] }, ['a.png warning file-in-part']],
])('docs with %s', (_, files, brief, expected) => {
  const findings = lintDocs(withPrompt('Help.', files, brief));
  expect(findings.map(({ file, severity, rule }) => `${basename(file)} ${severity} ${rule}`)).toEqual(expected);
});

test('rows that a host cannot read are counted by cause, and none is named', () => {
  vi.stubEnv('PATH', '/nowhere');
  onTestFinished(() => vi.unstubAllEnvs());
  const pdf = (pages) => ({ facts: { kind: 'pdf', type: 'PDF', size: 100, pages } });
  const stored = { a: pdf(10), b: pdf(11), c: { facts: { kind: 'image', type: 'PNG', size: 100 } } };
  const [first, ...heldOut] = Object.keys(stored).map((id) => ({ 'file id': id }));
  const examples = { practice: [first], heldOut, files: { column: 'file', stored } };
  const lint = (host) => lintRowsReadable({ examples }, [host], { file: 'brief', line: 1 });
  expect(lint('gemini')).toEqual([]);
  expect(lint('codex')).toMatchObject([
    { severity: 'error', message: 'In 2 rows: Codex cannot read PDF files. Use claude or gemini as the host.' },
  ]);
  expect(lint('claude')).toMatchObject([
    { severity: 'warning', message: expect.stringMatching(/^In 1 row: .*Poppler/) },
  ]);
});
