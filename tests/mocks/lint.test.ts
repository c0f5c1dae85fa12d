import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { lintDesign } from '../../scripts/lint/design.ts';
import { examFiles } from '../support/exam.ts';
import { openLab } from '../support/scratch.ts';

const MOCK = `tools:
  - name: create
    inputSchema:
      type: object
      properties: { title: { type: string }, owner: { anyOf: [{ $ref: '#/$defs/user' }] }, fields: { type: object } }
      $defs: { user: { type: object, properties: { name: { type: string } } } }
    replies:
      - { when: { owner: { name: Ann }, fields: { any: 1 } }, reply: 'By {{input.owner.name}}' }
      - { once: true, reply: '{{input.title}} {{ github.input.x }}' }
      - reply: Again.
  - name: search
    outputSchema: { type: object, required: [found] }
    replies:
      - { after: create, reply: { found: '{{create.input.title}}' } }
      - { when: export, reply: { found: 1 } }
      - { when: login, reply: { found: 2 } }
`;
const listFindings = (lab) =>
  lintDesign(lab.agent).findings.map(({ file, line, rule }) => `${basename(file)}:${line} ${rule}`);
const lint = (mock) => listFindings(openLab({ files: { 'evals/mocks/t.yaml': mock } }));

test('a sound mock has no findings', () => expect(lint(MOCK)).toEqual([]));

test('a mock whose replies were never written is a finding', () => {
  expect(lint('tools:\n  - name: create\n    replies: []\n')).toEqual(['t.yaml:1 mock']);
});

test.for([
  ['{{input.title}}', '{{input.titel}}', '9 mock-name'],
  ['{{input.owner.name}}', '{{input.owner.nam}}', '8 mock-name'],
  ['name: Ann', 'nam: Ann', '8 mock-name'],
  ['{{create.input.title}}', '{{create.input.titel}}', '14 mock-name'],
  ['after: create', 'once: true', '14 mock-name'],
  ['after: create', 'after: [create, crate]', '14 mock-name'],
  ['when: login', 'when: Export jobs', '16 mock-unreachable'],
  ['when: login', 'after: create', '16 mock-unreachable'],
  ['once: true', 'when: { title: a, owner: { name: Ann }, fields: { any: 1 } }', '9 mock-unreachable'],
  [/$/, '  - name: loop\n    replies:\n      - { after: loop, reply: x }\n', '19 mock-unreachable'],
  ['#/$defs/user', '#/$defs/gone', '4 mock-schema'],
  ['      type: object', '      type: object\n      $schema: http://json-schema.org/draft-03/schema', '4 mock-schema'],
  ['found: 2', 'lost: 2', '16 mock-schema'],
])('%s as %s', ([from, to, finding]) => expect(lint(MOCK.replace(from, () => to))).toEqual([`t.yaml:${finding}`]));

test("in a row's block, an echo is no column, and a wrong one gets the suite's line", () => {
  const block =
    "~~~ mock=t\ntools:\n  - name: create\n    replies:\n      - reply: '{{Message}} {{input.title}}'\n~~~\n";
  const section = `## Examples\n\n${block}> {{Message}}\n\n- reply is \`{{Queue}}\``;
  const lab = openLab({ files: { ...examFiles({ section }), 'evals/mocks/t.yaml': MOCK } });
  expect(listFindings(lab).filter((finding) => /mock|column/.test(finding))).toEqual([]);
  lab.editSuite((suite) => suite.replace('input.title', 'input.titel'));
  const line = lab.read('evals/test-cases.md').split('input.titel')[0].split('\n').length;
  expect(listFindings(lab)).toContain(`test-cases.md:${line} mock-name`);
});
