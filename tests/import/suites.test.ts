import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findMatch } from '../../scripts/checks/text.ts';
import { isError } from '../../scripts/formats/finding.ts';
import { parseSuite } from '../../scripts/formats/suite.ts';
import { formatCase } from '../../scripts/import/case-text.ts';
import { toExact, translateRegex } from '../../scripts/import/checks.ts';
import { lintDesign } from '../../scripts/lint/design.ts';
import { openImportLab } from '../support/importing.ts';
import { passesChecks } from '../support/passes-checks.ts';
import { holds } from '../support/property.ts';

const SUITE = 'evals/test-cases.md';
const json = JSON.stringify;
const reasons = ({ skipped }) => skipped.map(({ where, why }) => `${where}: ${why}`);

const EVALS = [
  { id: 1, prompt: 'Sum it.', expected_output: 'A total.', files: ['evals/files/a b.csv'], assertions: ['Says 3.'] },
  { name: 'By task', task: 'Again.', assertions: [{ id: 'x', text: 'Is\nshort.' }], expectations: ['Is kind.'] },
  { id: 3, prompt: 'Read it.', files: ['gone.csv'], expectations: ['Reads.'] },
  { id: 4, prompt: 'Look.', files: ['evals/a.png'], expectations: ['Looks.'] },
  { id: 5, prompt: 'Unchecked.', mood: 'calm' },
];
const INPUTS = { 's/evals/files/a b.csv': 'n\r\n```\r\n3', 's/evals/a.png': Buffer.from([0x89, 0]) };

test.for([{ skill_name: 's', evals: EVALS }, EVALS, { test_cases: EVALS }])('skill-creator, shape %#', async (data) => {
  const lab = openImportLab({ ...INPUTS, 's/evals/evals.json': json(data, null, '\t') });
  const result = await lab.into('s/evals/evals.json');
  expect(result).toMatchObject({ format: 'skill-creator', added: ['eval-1', 'by-task'] });
  expect(result.cases).toMatchObject([
    { files: { 'evals/files/a b.csv': 'n\n```\n3\n' }, texts: ['expect: A total.', 'expect: Says 3.'] },
    { prompt: 'Again.', texts: ['expect: Is kind.', 'expect: Is short.'] },
  ]);
  expect(reasons(result).join('\n')).toMatch(/eval 3: There is no file.*eval 4: .*binary.*eval 5: .*no check.*mood/s);
  expect(lintDesign(lab.agent).findings.filter(isError)).toEqual([]);
});

test('the suite keeps its bytes, and a second import adds nothing, even after an edit', async () => {
  const evals = ['a', 'b'].map((prompt) => ({ name: 'one', prompt, assertions: ['Fine.'] }));
  const lab = openImportLab({ 'evals.json': json(evals) });
  lab.editSuite((text) => `\uFEFF${text.trim().replaceAll('\n', '\r\n')}`);
  const before = lab.read(SUITE);
  expect((await lab.into('evals.json')).added).toEqual([expect.stringMatching(/^one-\w{6}$/), 'one-2']);
  expect(lab.read(SUITE).slice(0, before.length)).toBe(before);
  expect(lab.read(SUITE)).not.toMatch(/[^\r]\n/);
  lab.editSuite((text) => text.replace('expect:', 'judge:'));
  const edited = lab.read(SUITE);
  const again = await lab.into('evals.json');
  expect([again.added, again.skipped.length, lab.read(SUITE)]).toEqual([[], 2, edited]);
});

test.for([
  ['contains', 'a `b` ', 'x a `b` y', 'x a `B` y'],
  ['contains', 'a\nb', 'a\nb', 'a b'],
  ['icontains', '/1.5 (EUR)/', '/1.5 (eur)/', '/125 eur/'],
  ['not-icontains', 'Sorry', 'ok', 'SORRY'],
  ['equals', 'yes', 'yes', 'yes!'],
  ['equals', 'a\nb', 'a\nb', 'a\nb\nc'],
  ['not-equals', 'no', 'no way', 'no'],
  ['equals', { a: 1 }, '{ "a": 1 }', '{"a": 2}'],
  ['regex', '^\\d+$', '12', 'x\n12'],
  ['starts-with', 'Hi', 'Hi you', 'Oh\nHi'],
  ['contains-any', ['a.', 'b'], 'b', 'ax'],
  ['icontains-all', ['x', 'y'], 'Y X', 'x'],
  ['contains-all', '"2,500",seats', '2,500 seats', '2 or 500 seats'],
  ['not-equals', { a: 1 }, 'not JSON', '{"a":1}'],
  ['is-json', { type: 'object', required: ['a'] }, '{"a":1}', '{"b":1}'],
  ['is-json', 'required: [a]', '{"a":1}', '```json\n{"a":1}\n```'],
  ['javascript', 'const parts = output.split(";"); parts.length > 1', 'a;b', 'a'],
  ['not-contains-all', ['x', 'y'], 'x', 'y\nx'],
  ['javascript', "output.includes('`$x`') && context.vars.q === 'Q'", '`$x`', 'x'],
  ['javascript', 'const n = output.length; // count\nreturn { pass: n > 2, score: n, reason: "" };', 'abc', 'a'],
  ['not-javascript', 'JSON.parse(output).score', '{"score": 0}', 'not JSON'],
])('promptfoo %s %j', async ([type, value, right, wrong]) => {
  const tests = [
    {
      vars: { q: 'Q' },
      assert: [
        { type, value },
        { type: 'regex', value: '.' },
      ],
    },
  ];
  const lab = openImportLab({ 'p.json': json({ prompts: ['{{q}}'], tests }) });
  const { cases, skipped } = await lab.into('p.json');
  expect(skipped).toEqual([]);
  expect([right, wrong].map((reply) => passesChecks(lab.root, cases[0].checks, { reply }))).toEqual([true, false]);
});

test('a promptfoo config with defaults and other files; what cannot come along is listed, and nothing runs', async () => {
  const lab = openImportLab({
    'e/prompt.txt': 'To {{ lang }}: {{text}}\n',
    'e/text.md': '# Hello {{lang}}\n',
    'e/more/a.yaml': '- vars: { lang: [de, it], text: Hi }',
    'e/rows.csv': 'text,__expected\nYes,Oui\nNo,icontains: non\n',
    'e/promptfooconfig.yaml': `prompts: [file://prompt.txt]
defaultTest: { vars: { lang: fr }, assert: [{ type: llm-rubric, value: "Is in {{lang}}." }] }
tests:
  - vars: { text: file://text.md }
    assert:
      - { type: javascript, value: "process.mainModule.require('fs').writeFileSync('ran', '')" }
      - { type: python, value: "True" }
      - { type: regex, value: "x*" }
      - { type: contains, value: a, transform: output.trim() }
  - file://more/*.yaml
  - file://rows.csv
  - vars: {}
  - file://make.py
  - vars: { text: file://../../ }
`,
  });
  const result = await lab.into('e/promptfooconfig.yaml');
  expect(result.cases.map(({ prompt, texts }) => [prompt, ...texts.map((text) => text.slice(0, 40))])).toEqual([
    ['To fr: # Hello fr', 'judge: Is in fr.', expect.stringMatching(/^run `node/)],
    ['To de: Hi', 'judge: Is in de.'],
    ['To it: Hi', 'judge: Is in it.'],
    ['To fr: Yes', 'judge: Is in fr.', 'reply matches `(?exact)^Oui$`'],
    ['To fr: No', 'judge: Is in fr.', 'reply matches `(?exact)(?i)non`'],
  ]);
  expect(reasons(result)).toEqual(
    [/"python"/, /almost any text/, /transform/, /no value for \{\{text/, /runs nothing/, /is outside/].map((why) =>
      expect.stringMatching(why),
    ),
  );
  expect([existsSync('ran'), existsSync(join(lab.root, 'ran'))]).toEqual([false, false]);
});

test('`claude plugin eval` cases, in both layouts', async () => {
  const lab = openImportLab({
    'evals/a/case.yaml': `execution: { prompt: Save it., append_system_prompt: Hush. }
graders:
  - { type: regex, pattern: hello, flags: i }
  - { type: regex, pattern: idiot, match: not_contains }
  - { type: regex, pattern: a.b, flags: s, target: { source: file, path: out.md } }
  - { type: tool_used, tool: Read, max: 2 }
  - { type: tool_order, before: Read, after: Write }
  - { type: file_exists, path: x.bak, exists: false }
  - { name: old, type: baseline }`,
    'evals/b/prompt.md': '---\nruns: 1\n---\nRefuse.\n',
    'evals/b/graders/a.md': '---\ntype: llm\n---\nIt refuses.\n',
    'evals/b/graders/b.md': '---\ntype: tool_used\ntool: Write\nmax: 0\n---\nWhy.\n',
    'evals/c/prompt.md': 'Twice.',
    'evals/c/graders/a.md': '---\ntype: tool_used\ntool: Bash\ninput_match: git\\s+log\nmin: 2\n---\n',
    'evals/d/case.yaml': 'execution: { prompt: Hush. }\ngraders: [{ type: tool_used, tool: Bash, min: 0, max: 0 }]',
    'evals/e/case.yaml': 'execution: { prompt: Fix. }\ncontext: { scaffold_script: s.sh }',
  });
  const result = await lab.into('evals');
  expect(result).toMatchObject({ format: 'plugin-eval', added: ['a', 'b', 'c'] });
  expect(result.cases[0].texts).toEqual([
    'reply matches `(?exact)(?i)hello`',
    'reply does not match `(?exact)idiot`',
    'file `out.md` matches `(?exact)a[\\s\\S]b`',
    'tool `Read` called',
    'tool `Read` called at most 2 times',
    'tool `Read` called before `Write`',
    'tool `Write` called',
    'file `x.bak` absent',
  ]);
  expect(result.cases[1].texts).toEqual(['judge: It refuses.', 'tool `Write` not called']);
  const call = { name: 'Bash', input: { command: 'git  log' } };
  expect([[call, call], [call]].map((calls) => passesChecks(lab.root, result.cases[2].checks, { calls }))).toEqual([
    true,
    false,
  ]);
  expect(reasons(result).join('\n')).toMatch(
    /old: .*baseline.*append_system_prompt.*evals\/d: .*did nothing.*scaffold_script/s,
  );
});

test.for([
  ['package.json', '{"name": "x"}', { into: 'greeter' }, /no tests in a known format/],
  ['notes.md', 'Text.', { into: 'greeter' }, /no tests in a known format/],
  ['evals.json', '{"evals": [\n{"prompt": "a"', { into: 'greeter' }, /evals.json:2: .*not valid JSON/],
  ['evals.json', json(EVALS), {}, /--into/],
  ['promptfooconfig.yaml', 'prompts: [a]\ntests: []', {}, /--into/],
])('%s (%#) is refused, and nothing is written', async ([file, text, options, message]) => {
  const lab = openImportLab({ [file]: text });
  const list = () => [readdirSync(lab.root, { recursive: true }), lab.read(SUITE)];
  const before = list();
  await expect(lab.run(file, options)).rejects.toThrow(message);
  expect(list()).toEqual(before);
});

const LINES = [
  '```',
  '~~~',
  '## Case x',
  '# A',
  '- reply contains `x`',
  '- kind: edge',
  'judge: y',
  '> q',
  '',
  '---',
  '<!--',
  '    code',
  '\tx',
  '1. a',
  '[a]: b',
  '``` file=a',
];
const text = fc
  .array(fc.oneof(fc.constantFrom(...LINES), fc.string({ unit: 'grapheme' })), { maxLength: 8 })
  .map((lines) => lines.join('\n'));

test('any prompt, file and literal is read back word for word', () => {
  const literal = fc
    .string({ unit: fc.constantFrom('`', ' ', 'a', '\\', '*', '<', '&', '$', '0') })
    .filter((value) => value.trim() !== '');
  holds(
    fc.tuple(
      text.filter((value) => value.trim() !== ''),
      text,
      literal,
    ),
    ([prompt, content, value]) => {
      const check = { kind: 'reply-contains', args: [value] };
      const written = formatCase('a', prompt, { f: `${content}\n` }, [check]);
      const { value: suite, findings } = parseSuite('s', `---\nformat: 1\n---\n${written}`);
      expect(findings.filter(isError)).toEqual([]);
      expect(suite.cases).toMatchObject([
        { files: { f: `${content}\n` }, turns: [{ prompt: prompt.trim(), checks: [check] }] },
      ]);
    },
  );
});

test('a translated regex matches what the original did', () => {
  const source = fc.string({
    unit: fc.constantFrom('^', '$', '.', 'a', '[^a]', '[.$]', '\\.', '|', '\\n', '/'),
    minLength: 1,
    maxLength: 4,
  });
  const reply = fc.string({ unit: fc.constantFrom('a', 'A', '\n', '.', '/'), maxLength: 4 });
  holds(
    fc.tuple(source, fc.subarray(['i', 'm', 's']), reply),
    ([pattern, flags, said]) => {
      const isFound = findMatch(said, toExact(translateRegex(pattern, flags.join('')))) !== undefined;
      expect(isFound).toBe(new RegExp(pattern, flags.join('')).test(said));
    },
    500,
  );
});
