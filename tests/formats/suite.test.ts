import fc from 'fast-check';
import { expect, test } from 'vitest';
import { changesSince, hashParts } from '../../scripts/agent/parts.ts';
import { parseSuite } from '../../scripts/formats/suite.ts';
import { filesOf } from '../support/examples.ts';
import { damaged, holds } from '../support/property.ts';

const parse = (body) => parseSuite('test-cases.md', `---\nformat: 1\n---\n${body}`);
const parts = (body) => hashParts({ suite: parse(body).value, fixture: { files: [] } });
const CASE = '## Case a\n\n> Hello.\n\n- reply contains `hi`\n';

test('a case holds its kind, files, turns and checks', () => {
  const { value, findings } = parse(
    '## CASE Two\n- Kind: Edge\n\n```js file=./src/a.js\nlet a;\n```\nA comment.\n> One\n>\n> ## two\n\n* Reply Contains ``a`b``\n\n> Three\n\n- judge: It is\n  short.\n',
  );
  expect(findings).toEqual([]);
  expect(value.cases).toMatchObject([
    {
      id: 'two',
      kind: 'edge',
      files: { 'src/a.js': 'let a;\n' },
      turns: [
        { prompt: 'One\n\n## two', checks: [{ kind: 'reply-contains', args: ['a`b'] }] },
        { prompt: 'Three', checks: [{ kind: 'judge', args: ['It is short.'] }] },
      ],
    },
  ]);
});

test.for([
  ['- reply rhymes', 9, 'is not a check'],
  ['- reply matches `(`', 9, 'Fix the pattern'],
  ['- file `../x` exists', 9, "leaves the trial's folder"],
  ['- file `C:\\x` exists', 9, "leaves the trial's folder"],
  ['- judge:', 9, 'has no statement'],
  ['- kind: hard', 9, 'is not a kind'],
  [CASE, 9, 'already a case'],
  ['## Case b\n> Hi\n\n- reply lacks `x`', 9, 'said and did nothing'],
  ['## Case b', 9, 'has no turn'],
  ['## Notes', 9, 'is not a section'],
  ['### Case b\n> Hi\n\n- judge: Yes.', 9, 'two hashes'],
  ['## Dimension d\n- 1: Bad.\n- 5: Good.', 9, 'does not describe 3'],
  ['## Triggers\n- maybe: Hi', 10, 'is not a trigger'],
  ['## Case b\n```x file=/etc/x\n```\n> Hi\n\n- judge: Yes.', 10, 'relative path'],
])('%j is an error at its line', ([more, line, fix]) => {
  expect(parse(CASE + more).findings).toMatchObject([
    { severity: 'error', line, message: expect.stringContaining(fix) },
  ]);
});

test('more than 1,000 cases or 20 trials are refused', () => {
  const cases = Array.from({ length: 1001 }, (_, index) => CASE.replace('Case a', `Case c${index}`));
  expect(parse(cases.join('\n')).findings).toMatchObject([{ rule: 'too-large' }]);
  expect(parseSuite('s.md', `---\nformat: 1\ntrials: 21\n---\n${CASE}`).findings).toMatchObject([{ line: 3 }]);
});

test('any quoted text is the prompt, word for word', () => {
  const line = fc.oneof(
    fc.stringMatching(/^[!-~][ -~]{0,20}[!-~]$/),
    fc.constantFrom('## Case x', '- a', '```', '> b', '---'),
  );
  holds(fc.array(line, { minLength: 1, maxLength: 5 }), (lines) => {
    const { value } = parse(`## Case a\n\n${lines.map((text) => `> ${text}\n`).join('')}\n- judge: Yes.\n`);
    expect(value.cases.map(({ turns }) => turns.map(({ prompt }) => prompt))).toEqual([[lines.join('\n')]]);
  });
});

test('a damaged suite never throws, and its findings lie within it', () => {
  const [, suite] = filesOf('commit-message').design.find(([path]) => path.endsWith('test-cases.md'));
  holds(damaged(suite), (text) => {
    const { value, findings } = parseSuite('s.md', text);
    expect(value !== undefined || findings.length > 0).toBe(true);
    for (const { line } of findings) expect(line >= 1 && line <= text.split('\n').length).toBe(true);
  });
});

test('layout, comments and new cases need no approval; a changed or removed part does', () => {
  const approved = parts(CASE);
  const relaid = `## case b\n> More\n\n- judge: Yes.\n\n## case A\nWhy.\n\n>Hello.\n\n* REPLY contains \`hi\``;
  expect(changesSince(approved, parts(relaid))).toEqual([]);
  expect(changesSince(approved, parts(CASE.replace('`hi`', '`h`')))).toEqual(['case a was changed']);
  expect(changesSince(approved, parts(CASE.replace('Case a', 'Case b')))).toEqual(['case a was removed']);
});
