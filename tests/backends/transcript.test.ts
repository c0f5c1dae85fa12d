import { expect, test } from 'vitest';
import { readClaudeLine } from '../../scripts/backends/claude-events.ts';
import { foldEvents } from '../../scripts/backends/transcript.ts';

const fold = (...lines) => foldEvents(lines.flatMap(readClaudeLine));
const say = (id, text) => ({ type: 'assistant', message: { id, content: [{ type: 'text', text }] } });
const call = (name) => ({ type: 'assistant', message: { content: [{ type: 'tool_use', id: 'call', name }] } });
const failure = (fields) => ({ type: 'result', is_error: true, ...fields });

test('a second answer, as a Stop hook asks for, replaces the first', () => {
  const feedback = { type: 'user', isSynthetic: true, message: { content: [{ type: 'text', text: 'Stop hook' }] } };
  const outcome = fold(say('a', 'Draft.'), feedback, say('b', 'Final.'), { type: 'result', result: 'Final.' });
  expect(outcome).toMatchObject({ reply: 'Final.', texts: ['Draft.', 'Final.'] });
});

test('text before a call is not the reply of a turn that ends in silence', () => {
  expect(fold(say('a', 'Looking.'), call('Read'), { type: 'result', result: '' }).reply).toBe('');
});

test('a refusal is a failure of the turn, not of the connection', () => {
  expect(fold(failure({ terminal_reason: 'api_error', stop_reason: 'refusal' })).fault).toMatchObject({
    cause: 'failed',
    isModelsOwn: true,
  });
});

test.each([
  ['Agent', true],
  ['Bash', undefined],
])('cut off in a call to %s, usageIncomplete is %s', (name, expected) => {
  expect(fold(call(name), failure({ terminal_reason: 'aborted_tools' })).usageIncomplete).toBe(expected);
});
