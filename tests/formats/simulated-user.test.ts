import { expect, test } from 'vitest';
import { casePart } from '../../scripts/agent/parts.ts';
import { fillCase, listPlaceholders } from '../../scripts/formats/placeholders.ts';
import { parseSuite } from '../../scripts/formats/suite.ts';

const parse = (body, heading = 'Case late') =>
  parseSuite('suite.md', `---\nformat: 1\n---\n## ${heading}\n\n${body}\n- reply contains \`ok\`\n`);
const caseOf = (body) => parse(body).value.cases[0];

test('a case takes a user and a limit, and neither is a check', () => {
  const { value, findings } = parse('> Hi.\n\n- User: Has order\n  `FH-9002`.\n- turns: 4');
  expect(findings).toEqual([]);
  expect(value.cases[0].user).toEqual({ persona: 'Has order `FH-9002`.', maxTurns: 4 });
  expect(value.cases[0].turns[0].checks).toHaveLength(1);
  expect(caseOf('> Hi.\n\n> Again.\n\n- user: Cross.').user.maxTurns).toBe(7);
});

test.each([
  ['- user: Cross.\n\n> Hi.\n', 6, 'Move `user:` below it'],
  ['> Hi.\n\n- user: Cross.\n- user: Calm.', 9, 'already a `user:`'],
  ['> Hi.\n\n- turns: 3', 8, 'there is none'],
  ['> Hi.\n\n- user:', 8, 'describes nobody'],
  ...['1', '31', '2.5', 'six', '-3', ''].map((turns) => [`> Hi.\n\n- user: Cross.\n- turns: ${turns}`, 9, '2 to 30']),
  ['> Hi.\nuser: Cross.\n', 7, 'it would be sent to the agent'],
])('%j is reported on line %i', (body, line, words) => {
  expect(parse(body).findings).toMatchObject([{ line, message: expect.stringContaining(words) }]);
});

test('another user or limit needs approval again', () => {
  const bodies = ['', '- user: Cross.', '- user: Calm.', '- user: Calm.\n- turns: 2'];
  expect(new Set(bodies.map((body) => casePart(caseOf(`> Hi.\n\n${body}`))[1])).size).toBe(4);
});

test('a row fills in the user, and may not leave it empty', () => {
  const { examples } = parse('> {{Opening}}\n\n- user: {{Story}}', 'Examples').value;
  expect(listPlaceholders(examples)).toEqual(['Opening', 'Story']);
  expect(fillCase(examples, { Opening: 'Hi.', Story: 'Lost {{it}}.' }).user.persona).toBe('Lost {{it}}.');
  expect(() => fillCase(examples, { Opening: 'Hi.', Story: ' ' })).toThrow('`user:` becomes empty');
});
