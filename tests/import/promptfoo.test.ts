import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSuite } from '../../scripts/formats/suite.ts';
import { splitList } from '../../scripts/import/promptfoo-cells.ts';
import { renderTemplate } from '../../scripts/import/template.ts';
import { openImportLab } from '../support/importing.ts';
import { passesChecks } from '../support/passes-checks.ts';
import { holds } from '../support/property.ts';

const json = JSON.stringify;
const has = (value, more = {}) => ({ type: 'contains', value, ...more });
const assert = [has('ok')];
const reasons = ({ skipped }) => skipped.map(({ where, why }) => `${where}: ${why}`).join('\n');

async function imported(config, files = {}) {
  const lab = openImportLab({ 'e/p.json': json({ prompts: ['Hi'], ...config }), ...files });
  const result = await lab.into('e/p.json');
  return { ...result, lab, prompts: result.cases.map(({ prompt }) => prompt) };
}

test.for([
  ['{{ a | trim | upper }}<', 'X <Y><'],
  ['{% for n in list %}{{ loop.index }}={{ n.k }} {% endfor %}', '1=1 2=2 '],
  ['{% if gone %}no{% else %}{{ gone | default("yes") }}{% endif %}', 'yes'],
  ['{% set w = a.trim().split(" ") %}{{ w[1] }} {{ w | length }} {{ list | dump }}', '<y> 2 [{"k":1},{"k":2}]'],
  ['{% for i in range(2) %}{{ i is odd }} {% endfor %}{% raw %}{{ a }}{% endraw %}', 'false true {{ a }}'],
])('the template %s is rendered', ([template, text]) => {
  expect(renderTemplate(template, { a: ' x <y> ', list: [{ k: 1 }, { k: 2 }] })).toBe(text);
});

test.for([
  ['{{ range.constructor("globalThis.ran = 1")() }}', /runs nothing/],
  ['{% set f = a["constr" + "uctor"] %}{{ f }}', /runs nothing/],
  ['{{ constructor }}', /runs nothing/],
  ['{{ a | valueOf }}', /runs nothing/],
  ['{{ a is "not a word" }}', /runs nothing/],
  ['{% set x %}{{ a.constructor }}{% endset %}', /runs nothing/],
  ['{{ a"b }}', /runs nothing/],
  ['{% include "package.json" %}', /runs nothing/],
  ['{{ env.HOME }}', /reads `env`/],
  ['{{ range(1000000000) }}', /10,000/],
  ['{{ a.b.c }}', /no value for \{\{b.c/],
  ['{% if %}', /cannot be rendered/],
])('the template %s is refused', ([template, why]) => {
  expect(() => renderTemplate(template, { a: 'x' })).toThrow(why);
  expect(globalThis.ran).toBeUndefined();
});

test('any quoted list is read back', () => {
  const item = fc.string({ unit: fc.constantFrom('a', ',', '"', '\\', ' ') });
  holds(fc.array(item), (items) => {
    expect(splitList(items.map((text) => json(text)).join(' , '))).toEqual(items);
  });
});

test("a chat gives the user's message, and a system message only if it holds the test's data", async () => {
  const chat = (system) =>
    json([
      { role: 'system', content: system },
      { role: 'user', content: '{{ q | trim }}' },
    ]);
  const result = await imported({
    prompts: [chat('You work for {{firm}}.'), chat('Order: {{order}}'), json([{ role: 'assistant', content: 'a' }])],
    defaultTest: { vars: { firm: 'Acme' } },
    tests: [{ vars: { q: ' Is "{{order}}" late? ', order: 'A-1' }, assert }],
  });
  expect(result.prompts).toEqual(['Is "A-1" late?', 'Order: A-1\n\nIs "A-1" late?']);
  expect(reasons(result)).toMatch(/system message: .*You work for Acme.*at the start.*prompt 3: .*earlier turns/s);
});

test('a test runs only with the prompts that it names', async () => {
  const prompts = ['short', 'long:a', 'long:b'].map((label) => ({ label, raw: `${label} {{n}}` }));
  const tests = [['short'], ['long'], ['*'], ['gone']].map((names, n) => ({ prompts: names, vars: { n }, assert }));
  const result = await imported({ prompts, tests });
  expect(result.prompts).toEqual(['short 0', 'long:a 1', 'long:b 1', 'short 2', 'long:a 2', 'long:b 2']);
  expect(reasons(result)).toMatch(/^p.json, test 4: .*no prompt/);
});

test.for([
  [{ threshold: 0.5, assert: [has('a'), has('b')] }, /threshold/],
  [{ threshold: 0.7, assert: [has('a', { weight: 3 }), has('b')] }, /threshold/],
  [{ threshold: 0.9, assert: [{ type: 'javascript', value: '0.5' }] }, /threshold/],
  [{ assert: [{ type: 'assert-set', threshold: 0.5, assert: [has('a'), has('b')] }] }, /threshold/],
  [{ assert: [{ type: 'assert-set', weight: 0, assert }] }, /never fails/],
  [{ assert: [{ type: 'llm-rubric', value: 'Kind.', threshold: 0.9 }] }, /threshold/],
  [{ assert: [has('a', { novel: true })] }, /`novel`/],
  [{ assert: [{ type: 'is-json', value: { a: 1 } }] }, /Any JSON fits/],
  [{ assert, providerOutput: 'ok' }, /`providerOutput`/],
  [{ assert, options: { storeOutputAs: 'x' } }, /`storeOutputAs`/],
])('what would change its meaning is skipped, and nothing imported is a no (%#)', async ([written, why]) => {
  const result = await imported({ tests: [written] });
  expect(result).toMatchObject({ added: [], exit: 'no' });
  expect(reasons(result)).toMatch(why);
});

test('a threshold that needs every assertion is kept, and a second import is no failure', async () => {
  const result = await imported({ tests: [{ threshold: 0.8, assert: [has('a', { weight: 3 }), has('b')] }] });
  expect(result).toMatchObject({ exit: 'fine', skipped: [], cases: [{ checks: { length: 2 } }] });
  expect(await result.lab.into('e/p.json')).toMatchObject({ exit: 'fine', added: [], present: 1 });
});

test('CSV cells mean what they mean to promptfoo', async () => {
  const rows = ['a,"contains-all: ""2,500"",seats",', 'b,rouge-n(0.6): x,', 'c,status: ok,', 'd,is-refusal,', 'e,x,0'];
  const files = { 'e/t.csv': `q,__expected,__threshold\n${rows.join('\n')}\n` };
  const result = await imported({ prompts: ['{{q}}'], tests: 'file://t.csv', extensions: ['file://h.js:f'] }, files);
  expect(result.cases.map(({ texts }) => texts)).toEqual([
    ['reply matches `(?exact)2,500`', 'reply matches `(?exact)seats`'],
    ['reply matches `(?exact)^status: ok$`'],
  ]);
  expect(reasons(result)).toMatch(/"rouge-n".*"is-refusal".*threshold: 0.*extensions/s);
});

test('a scorer in a file comes along with what it imports, and does not run', async () => {
  const links = ['s.mjs:long', 'needs.js', 'gone.js'];
  const result = await imported(
    { tests: [{ vars: { n: 2 }, assert: links.map((link) => ({ type: 'javascript', value: `file://${link}` })) }] },
    {
      'e/s.mjs':
        "import size from './size.cjs';\nglobalThis.ran = 1;\nexport const long = async (text, { vars }) => size(text) > vars.n;",
      'e/size.cjs': 'module.exports = (text) => text.length;',
      'e/needs.js': "module.exports = require('left-pad');",
    },
  );
  const passes = (reply) => passesChecks(result.lab.root, result.cases[0].checks, { reply });
  expect(['abc', 'ab'].map(passes)).toEqual([true, false]);
  expect(reasons(result)).toMatch(/package left-pad.*no file gone.js/s);
  expect(globalThis.ran).toBeUndefined();
});

test.for([
  ['equals', 'ok', 'ok', 'ok\n'],
  ['not-equals', 'ok', ' ok', 'ok'],
  ['contains', "it's", "So it's", 'So it\u2019s'],
  ['not-contains', 'Total: 1', '**Total:** 1', 'Total: 1'],
  ['icontains', 'A-1', 'a-1', 'a\u20131'],
  ['regex', '^(?!no)', 'yes\nno', 'no\nyes'],
  ['starts-with', 'ok', 'okay', 'So\nok'],
  ['regex', '^\\d+$', '12', '\uFF11\uFF12'],
])('%s takes the reply as it is written', async ([type, value, right, wrong]) => {
  const { lab } = await imported({
    tests: [
      {
        assert: [
          { type, value },
          { type: 'regex', value: '.' },
        ],
      },
    ],
  });
  const { checks } = readSuite(lab.agent).value.cases.at(-1).turns[0];
  expect(passesChecks(lab.root, checks, { reply: right, texts: [wrong] })).toBe(true);
  expect(passesChecks(lab.root, checks, { reply: wrong })).toBe(false);
});

test("a provider's settings are listed under skipped, however it is written, and none of their values", async () => {
  const providers = [
    'echo',
    { id: 'openai:a', config: { tools: [], response_format: { type: 'json_object' }, apiKey: 'secret' } },
    { 'openai:b': { config: { temperature: 0 } } },
    'file://more.yaml',
    'file://gone.yaml',
  ];
  const files = { 'e/more.yaml': 'id: openai:c\nconfig:\n  tool_choice: secret\n' };
  const result = await imported(
    { providers, prompts: [{ raw: 'Hi', config: { seed: 1 } }], tests: [{ assert }] },
    files,
  );
  expect(result.prompts).toEqual(['Hi']);
  expect(result.skipped.map(({ where }) => where.replace('p.json, ', ''))).toEqual([
    'provider 2, config.tools',
    'provider 2, config.response_format',
    'provider 3, config.temperature',
    'provider 4, config.tool_choice',
    'provider 5',
    'prompt 1, config.seed',
  ]);
  expect(reasons(result)).not.toContain('secret');
});
