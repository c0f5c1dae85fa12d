import fc from 'fast-check';
import { expect, test } from 'vitest';
import { requireValid } from '../../scripts/formats/finding.ts';
import { compileSchema } from '../../scripts/formats/json-schema.ts';
import { parseMock } from '../../scripts/formats/mocks.ts';
import { fillCase } from '../../scripts/formats/placeholders.ts';
import { answerCall } from '../../scripts/mocks/replies.ts';
import { holds } from '../support/property.ts';

const mockOf = (...replies) =>
  requireValid(
    parseMock('m.yaml', `tools:\n  - name: a\n    replies:\n${replies.map((text) => `      - ${text}\n`).join('')}`),
  );
const ask = (mock, input, history = []) => answerCall(mock, { server: 's', tool: 'a', input }, history);

test.for([
  ['{ q: export }', { q: 'Export jobs' }, { body: 'export' }],
  ['{ id: 8 }', { id: '8' }, { id: '8.5' }],
  ['{ id: PLAT-8 }', { id: 'plat-8' }, { id: 'PLAT-87' }],
  ['{ q: 出力 }', { q: '空の出力です' }, { q: '入力' }],
  ['{ q: cafe\u0301 }', { q: 'Café down' }, { q: 'cafe' }],
  ['{ n: 1.50 }', { n: 1.5 }, { n: 11.5 }],
  ['{ id: 007 }', { id: '007' }, { id: '7' }],
  ['{ a: { b: false }, c: 0 }', { a: { b: false, x: 1 }, c: 0 }, { a: { b: false } }],
  ['{ tags: [bug, p1] }', { tags: ['p1', 'ui', 'bug'] }, { tags: ['bug'] }],
  ['{ tags: [] }', { tags: [] }, { tags: ['bug'] }],
  ['{ rows: { id: 2 } }', { rows: [{ id: 1 }, { id: 2 }] }, { rows: [{ id: 1 }] }],
  ['{ owner: null }', {}, { owner: 'Ann' }],
])('when: %s', ([when, fitting, other]) => {
  const mock = mockOf(`{ when: ${when}, reply: hit }`, 'reply: miss');
  expect(ask(mock, fitting).text).toBe('hit');
  expect(ask(mock, other).text).toBe('miss');
});

test('an echo is text: it breaks no JSON, and is not read again', () => {
  const pieces = fc.oneof(fc.string(), fc.constantFrom('{{input.other}}', '"', '\\', '\n', '$&'));
  const titles = fc.array(pieces).map((parts) => parts.join(''));
  const mocks = [
    `reply: { t: 'A "{{input.title}}"' }`,
    `reply: '{"t": {{ input.title }}}'`,
    'reply: Got {{input.title}}',
  ];
  const [inString, asValue, plain] = mocks.map((text) => mockOf(text));
  holds(titles, (title) => {
    const input = { title, other: 'TWICE' };
    expect(JSON.parse(ask(inString, input).text)).toEqual({ t: `A "${title}"` });
    expect(JSON.parse(ask(asValue, input).text)).toEqual({ t: title });
    expect(ask(plain, input).text).toBe(`Got ${title}`);
  });
  const mixed = mockOf('reply: x {{input.a[1].b}} {{input.a}} <{{input.constructor}}> {{name}} {{job.input.a}}');
  expect(ask(mixed, { a: [0, { b: 2 }] }).text).toBe('x 2 [0,{"b":2}] <> {{name}} {{job.input.a}}');
});

test("a row's value and an echo are not read as each other", () => {
  const mocks = { s: mockOf(`{ when: { q: '{{Id}}' }, reply: ['{{Note}}', '{{input.q}}'] }`) };
  const filled = fillCase({ files: {}, turns: [], mocks }, { Id: 'A7', Note: '"{{input.q}}"' }).mocks.s;
  expect(JSON.parse(ask(filled, { q: 'A7 {{Note}}' }).text)).toEqual(['"{{input.q}}"', 'A7 {{Note}}']);
});

test('`after` waits for a success of each tool, and `once` is used up by an error too', () => {
  const mock = mockOf(
    '{ once: true, reply: busy, error: true }',
    "{ after: [a, mcp__pager__page], reply: 'by {{mcp__pager__page.input.who}}' }",
    'reply: early',
  );
  const busy = { server: 's', tool: 'a', index: 0, error: true };
  const page = { server: 'pager', tool: 'page', index: 0, input: { who: 'Ann' } };
  expect(ask(mock, {}, [page]).text).toBe('busy');
  expect(ask(mock, {}, [busy, page, { ...page, tool: 'a' }]).text).toBe('early');
  expect(ask(mock, {}, [busy, page, { server: 's', tool: 'a', index: 2 }]).text).toBe('by Ann');
});

const draft = (name) => `http://json-schema.org/${name}/schema#`;

test.for([
  [{ $schema: draft('draft-04'), id: 'x', minimum: 1, exclusiveMinimum: true }, 2, 1],
  [{ $schema: draft('draft-06'), exclusiveMinimum: 1 }, 2, 1],
  [{ $schema: draft('draft-07'), items: [{ $ref: '#/definitions/n' }], definitions: { n: { const: 1 } } }, [1, 2], [2]],
  [{ $schema: draft('draft/2019-09'), dependentRequired: { a: ['b'] } }, { b: 1 }, { a: 1 }],
  [{ $schema: draft('draft/2020-12'), prefixItems: [{ type: 'string' }], items: false }, ['a'], ['a', 1]],
  [{ prefixItems: [{ type: 'string' }] }, ['a'], [1]],
  [{ items: [{ type: 'string' }] }, ['a', 1], [1]],
  [{ type: 'number', nullable: true, minimum: 1, exclusiveMinimum: true }, null, 1],
  [{ pattern: '^[a-z\\_\\:]+$', format: 'their-own', 'x-order': 1 }, 'a_b', 'A'],
  [{ format: 'date-time' }, '2026-01-02T03:04:05Z', 'tomorrow'],
  [{ multipleOf: 0.01 }, 19.99, 0.001],
  [{ $async: true, required: ['constructor'] }, { constructor: 1 }, {}],
])('the schema %j', ([schema, good, bad]) => {
  expect(compileSchema(schema).check(good)).toBeUndefined();
  expect(compileSchema(schema).check(bad)).toEqual(expect.any(String));
});

test("a row's value with quotes in it leaves a JSON reply whole", () => {
  const mocks = { s: mockOf(`reply: { note: '{{Note}}' }`) };
  const filled = fillCase({ files: {}, turns: [], mocks }, { Note: 'The 27" one' }).mocks.s;
  expect(JSON.parse(ask(filled, {}).text)).toEqual({ note: 'The 27" one' });
});
