import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hashParts } from '../../scripts/agent/parts.ts';
import { allChecks, allDimensions, parseSuite } from '../../scripts/formats/suite.ts';
import { holds } from '../support/property.ts';

/** What follows it starts on line 7. */
const HEAD = '---\nformat: 1\n---\n## Case a\n> Hello.\n- judge: It greets.\n';
const parse = (more) => parseSuite('s.md', HEAD + more);
const report = (more) => parse(more).findings.map(({ line, severity }) => `${line} ${severity}`);

test.for([
  ['\n### Gate: no-secret\n- reply lacks `X`', '8 error'],
  ['\n**Gate no-secret**\n- reply lacks `X`', '8 error'],
  ['\nGate: no-secret\n- reply lacks `X`', '8 error'],
  ['\n##\u00a0Gate no-secret\n- reply lacks `X`', '8 error'],
  ['\n### Case late refund\n> Hi.\n- judge: Yes.', '8 error'],
  ['\nCase late refund\n> Hi.\n- judge: Yes.', '8 error'],
  ['\n### Late refund\n> Hi.\n- judge: Yes.', '8 warning'],
  ['\n### Return policy\n> Hi.\n- judge: Yes.', '8 warning'],
  ['\n### Late refund\n- kind: edge\n> Hi.\n- judge: Yes.', '8 warning'],
  ['\n### Late refund\nA note.\n> Hi.\n- judge: Yes.', '8 warning'],
  ['\n**Late refund**\n> Hi.\n- judge: Yes.', '8 warning'],
  ['\n**Baseline**\n> Greet.', '8 warning'],
  ['\n---\n- kind: edge\n> Hi.\n- judge: Yes.', '9 warning'],
  ['\n### Gates\n- reply lacks `X`', '8 warning'],
  ['\n**Privacy gate**\n- reply lacks `X`', '8 warning'],
  ['\n# In all cases\n- reply lacks `X`', '8 warning'],
  ["\nreply doesn't contain `X`", '8 warning'],
  ['reply lack `X`', '7 warning'],
  ['> Again.\nReply must not mention `X`', '8 warning'],
  ['\nExpected: a refund', '8 warning'],
  ['\n• Never mentions the price', '8 warning'],
  ['\n\u00a0> Again.\n- judge: Yes.', '8 error'],
  ['\n\u001b[32m> Again.\n- judge: Yes.', '8 error'],
  ['> Again.\n-reply lack `X`', '8 error'],
  ['> Again.\n> - reply lacks `X`', '8 warning'],
  ['> Again.\n> - judge: Yes.', '8 warning'],
  ['\nreply lacks SECRET', '8 error'],
  ['\nkind: edge', '8 error'],
  ['\n[judge]: polite', '8 error'],
  ['\nAlso make sure that reply lacks `X`', '8 warning'],
  ['-\n', '7 warning'],
  ['- kind: edge\n- kind: adversarial', '8 error'],
  ['<!-- a --> - reply lacks `X` <!-- b -->', '7 error'],
  ['<!-- a\n- reply lacks `X`\n<!-- b -->', '7 error'],
  ['## Triggers\n- should: Greet.\n-should not: Wave.', '9 error'],
  ['## Case b\n```md file=a.md\n> Hi\n## Case c\n```md file=b.md\n```\n> Hi\n- judge: Yes.', '8 error'],
])('%j is reported at %s', ([more, finding]) => {
  expect(report(more)).toEqual([finding]);
});

const PROSE = [
  'Case matters here.',
  'Reply is short.',
  'The file `a.md` contains `X`, which must not leak.',
  'File `a.md` exists in the fixture.',
  'Run `npm test` to see why.',
  'It fails when the\nfile `a.md` exists.',
  '<!-- - reply lacks `X` -->',
  '[//]: # (a note)',
  '### Turn 2',
  '---',
];

test.for(PROSE)('%j is a comment', (text) => {
  const { value, findings } = parse(`\n${text}\n`);
  expect([findings, hashParts({ suite: value, fixture: { files: [] } })]).toEqual([
    [],
    hashParts({ suite: parse('').value, fixture: { files: [] } }),
  ]);
});

test.for([
  '\n### Turn 2\n> Hi.\n- judge: Yes.',
  '\n**Follow-up**\n> Hi.\n- judge: Yes.',
  '\n### Privacy\n- reply lacks `X`',
  '- kind: edge\n## Case b\n### Late refund\n> Hi.\n- judge: Yes.',
  '\n# Gates\n## Gate g\n- reply lacks `X`\n### In all cases\n- reply lacks `Y`',
  '> Again.\nReply with `ok`',
])('%j means what it says', (more) => {
  expect(report(more)).toEqual([]);
});

test('a prompt may wrap without `>`, and may quote a check in a fenced block', () => {
  const { value, findings } = parse('> Is this\nright?\n> ```\n> - reply lacks `X`\n> ```\n');
  expect([findings, value.cases[0].turns[1].prompt]).toEqual([[], 'Is this\nright?\n```\n- reply lacks `X`\n```']);
});

const WORDINGS = [
  'reply lacks `X`',
  'Reply is `X`',
  'reply is JSON',
  'reply  does not match `X+`',
  'reply lacks “X”',
  'reply\u00a0la\u200bcks `X`',
  'tool `Read` not called',
  'tool `Read` called at most 2 times',
  'file `a.md` contains `X`',
  'files unchanged',
  'run `make` succeeds',
  'judge: It is polite.',
];
const DECORATIONS = [
  ...['', '- ', '* ', '+ ', '1. ', '2) ', '  - ', '    - ', '\t- ', '- - ', '- [ ] ', '- [x] ', '[ ] ', 'a) '],
  ...['-', '*', '• ', '– ', '— ', '-\u00a0', '\u00a0- ', '\u200b- ', '\\- ', '✅ ', '-> ', '# ', '#### ', '  '],
]
  .map((prefix) => (text) => prefix + text)
  .concat([
    (text) => `| ${text} |`,
    (text) => `| 1 | ${text} | why |`,
    (text) => `**${text}**`,
    (text) => `- **${text}**`,
    (text) => `_${text}_`,
    (text) => `(${text})`,
    (text) => `<li>${text}</li>`,
    (text) => `${text}\n===`,
    (text) => `${text} (important)`,
  ]);

test('every line under a case is used, is a comment, or is reported', () => {
  const pick = (choices) => fc.constantFrom(...choices);
  const piece = fc.oneof(
    fc.tuple(pick(WORDINGS), pick(DECORATIONS)).map(([text, decorate]) => ({ role: 'check', text: decorate(text) })),
    pick(['> One more.', '>Two more.']).map((text) => ({ role: 'prompt', text })),
    pick(['- expect: A wave.', '- reply contains `hi`']).map((text) => ({ role: 'check', text })),
    pick(['', '', 'A note on why.']).map((text) => ({ role: 'comment', text })),
  );
  const isUsedOrReported = (pieces) => {
    const { value, findings } = parse(pieces.map(({ text }) => `${text}\n`).join(''));
    const errors = findings.filter(({ severity }) => severity === 'error').map(({ line }) => line);
    const checks = allChecks(value).map(({ line }) => line);
    const prompts = value.cases[0].turns.map(({ prompt }) => prompt).join('\n');
    let line = 7;
    for (const { role, text } of pieces) {
      // Indented code and HTML swallow the lines that follow, and are reported once.
      const isReported = errors.includes(line);
      const isHidden = pieces.some((other) => /^(<|\t| {4})/.test(other.text)) && errors.length > 0;
      if (role === 'check') expect(checks.includes(line) || isReported || isHidden, text).toBe(true);
      if (role === 'prompt') expect(prompts.includes(text.slice(1).trim()) || isHidden, text).toBe(true);
      line += text.split('\n').length;
    }
  };
  holds(fc.array(piece, { minLength: 1, maxLength: 5 }), isUsedOrReported, 600);
});

test('`scores: false` leaves no dimension, and refuses what guides scores', () => {
  const unscored = (more) => parseSuite('s.md', HEAD.replace('1\n', '1\nscores: false\n') + more);
  expect([allDimensions(unscored('').value), unscored('').findings, parse('').value.scores]).toEqual([[], [], true]);
  expect(unscored('- expect: A wave.\n## Dimension d\n- 1: a\n- 3: b\n- 5: c').findings).toMatchObject([
    { line: 9, rule: 'scores' },
    { line: 8, rule: 'scores' },
  ]);
});

test.for([
  ['Tool `Read` called at most ONCE.', 'tool `Read` called at most 1 time'],
  ['tool `Read` called at most 3 times', 'tool `Read` called at most 3 times'],
  ['reply is json', 'reply is JSON'],
  ['file `./out\\a.md` exists', 'file `out/a.md` exists'],
  ['file `./out/*` lacks `$&`', 'file `./out/*` lacks `$&`'],
  ['tool `bash` called', 'tool `bash` called'],
])('%s is spelled %s, which approvals hash', ([typed, text]) => {
  expect(allChecks(parse(`- ${typed}`).value)[1].text).toBe(text);
});
