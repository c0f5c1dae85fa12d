import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { overrideReplies, parseMock } from '../../scripts/formats/mocks.ts';
import { fillCase } from '../../scripts/formats/placeholders.ts';
import { parseSuite } from '../../scripts/formats/suite.ts';
import { answerCall, NO_REPLY } from '../../scripts/mocks/replies.ts';
import { damaged, holds } from '../support/property.ts';

const MOCK = `tools:
  - name: search
    inputSchema: { type: object }
    replies:
      - when: say "Export"
        reply: [{ id: PLAT-87 }]
      - when: 007
        reply: 1.10
`;
const toolIn = (text) => parseMock('m.yaml', text).value.tools[0];
const chooseReply = (tool, input) => answerCall({ tools: [tool] }, { server: 's', tool: tool.name, input }, []);

test('the first reply whose `when` is in the input answers, as it was typed', () => {
  expect(chooseReply(toolIn(MOCK), { q: ['they say "export" 007'] }).text).toBe('[{"id":"PLAT-87"}]');
  expect(chooseReply(toolIn(MOCK), { id: '007' }).text).toBe('1.10');
  expect(chooseReply(toolIn(MOCK), { id: 7 })).toEqual({ text: `${NO_REPLY} of search.`, error: true });
});

test.for([
  ['', 1, '`tools` is missing'],
  ['- name: a', 1, 'Start with `tools:`'],
  [MOCK.replace('reply: 1.10', 'replay: x'), 8, '`replay` is not a key'],
  [MOCK.replace('1.10', "'open"), 8, 'Invalid YAML'],
  [MOCK.replace('1.10', '{{Note}}'), 8, 'quote the value'],
  [MOCK.replace('type: object', 'type: string'), 3, 'type: object'],
  [`${MOCK}  - name: search\n`, 9, 'already a tool'],
  [`${MOCK}      - reply: a\n      - reply: b\n`, 10, 'Move this one up'],
  ['tools: &a [*a]', 1, 'Invalid YAML'],
])('a bad mock gets its line: %#', ([text, line, says]) => {
  expect(parseMock('m.yaml', text).findings).toContainEqual(
    expect.objectContaining({ line, severity: 'error', message: expect.stringContaining(says) }),
  );
});

test('any reply reads back whole', () => {
  holds(fc.tuple(fc.string({ minLength: 1 }), fc.string({ unit: 'grapheme' })), ([when, reply]) => {
    const tool = { name: 'a', replies: [{ when, reply }] };
    expect(toolIn(stringify({ tools: [tool] }))).toEqual(tool);
  });
});

test('a damaged mock is read, or refused at one of its lines', () => {
  holds(damaged(MOCK), (text) => {
    const { value, findings } = parseMock('m.yaml', text);
    expect(value !== undefined || findings.length > 0).toBe(true);
    for (const { line } of findings) expect(text.split('\n')[line - 1]).toBeDefined();
  });
});

const suiteWith = (reply) =>
  parseSuite(
    's.md',
    `---\nformat: 1\n---\n## Examples\n\n~~~yaml mock=tracker\ntools:\n  - name: search\n    replies:\n      - ${reply}\n~~~\n\n> Hi.\n\n- reply is \`x\`\n`,
  );

test("a block's replies come first, take a row's values as text, and report the suite's line", () => {
  const filled = fillCase(suiteWith("{ when: x, reply: '{{Note}}' }").value.examples, { Note: "a': [b" });
  const [tool] = overrideReplies(parseMock('m.yaml', MOCK).value, filled.mocks.tracker).tools;
  expect([chooseReply(tool, { q: 'x 007' }).text, chooseReply(tool, { q: '007' }).text]).toEqual(["a': [b", '1.10']);
  expect(suiteWith('when: x').findings).toMatchObject([{ file: 's.md', line: 10 }]);
});
