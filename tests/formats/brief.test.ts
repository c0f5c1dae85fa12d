import { expect, test } from 'vitest';
import { parseBrief } from '../../scripts/formats/brief.ts';
import { briefOf } from '../support/greeter.ts';
import { damaged, holds } from '../support/property.ts';

const parse = (text) => parseBrief('design-brief.md', text, 'greeter');

test('optional keys get their defaults', () => {
  expect(parse(briefOf()).value).toMatchObject({ model: 'inherit', hosts: ['claude'], skills: [], projects: [] });
});

test('blank lines and the case of keywords make no difference', () => {
  const loud = briefOf().replace('type: creative', 'Type: Creative\n').replace('target: user', 'TARGET: USER');
  expect(parse(`\n\n${loud}`).value).toEqual(parse(briefOf()).value);
});

test.for([
  [{ name: 'other' }, 'name:', 'Write `name: greeter`'],
  [{ tier: 4 }, 'tier:', 'Choose 1, 2 or 3'],
  [{ target: 'project' }, 'target:', 'Add `projects'],
  [{ hosts: ['vim'] }, '  - vim', 'Choose claude'],
  [{ colour: 'red' }, 'colour:', 'is not a key here'],
  [{ failures: [] }, 'failures:', '3 to 5'],
  [{ format: 2 }, 'format:', 'Update agentspawn'],
])('%j is an error at its line', ([keys, start, fix]) => {
  const text = briefOf('greeter', keys);
  const line = text.split('\n').findIndex((row) => row.startsWith(start)) + 1;
  expect(parse(text)).toMatchObject({ value: undefined, findings: [{ line, message: expect.stringContaining(fix) }] });
});

test('all errors come at once', () => {
  const text = briefOf('greeter', { tier: 0, type: 'poetic', summary: undefined }).replace('case:one', 'one');
  expect(parse(text).findings).toHaveLength(4);
});

test('a damaged brief is either valid or has an error, and never throws', () => {
  holds(damaged(briefOf()), (text) => {
    const { value, findings } = parse(text);
    expect(value === undefined).toBe(findings.some(({ severity }) => severity === 'error'));
  });
});
