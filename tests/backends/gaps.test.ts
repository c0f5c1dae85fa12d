import { expect, test } from 'vitest';
import { readClaudeLine } from '../../scripts/backends/claude-events.ts';
import { findFault } from '../../scripts/backends/ending.ts';
import { isReplyBroken } from '../../scripts/backends/gaps.ts';
import { foldEvents } from '../../scripts/backends/transcript.ts';

const block = (type, content, more = {}) => ({ type, message: { content: [content] }, ...more });
const say = block('assistant', { type: 'text', text: 'Done.' });
const call = block('assistant', { type: 'tool_use', id: 'a', name: 'Read' });
const result = block('user', { type: 'tool_result', tool_use_id: 'a', content: 'Text.' });
const prompt = (text) => block('user', { type: 'text', text }, { isSynthetic: true });
const nudge = prompt('[Your previous response had no visible output.]');
const broke = prompt('Your response above was cut off mid-stream. Resume directly from where it stops.');
const end = (more = {}) => ({ type: 'result', result: 'Done.', modelUsage: { model: { outputTokens: 9 } }, ...more });
const AT_LIMIT = { is_error: true, subtype: 'error_max_turns', terminal_reason: 'max_turns', num_turns: 2 };
const renamed = (line) => ({ type: line.type, msg: line.message });

function check(lines) {
  const events = lines.flatMap(readClaudeLine);
  const outcome = foldEvents(events);
  const ending = { backend: { name: 'claude' }, turn: {}, events, end: events.at(-1), exit: {}, outcome };
  const fault = findFault(ending as never);
  return fault?.isModelsOwn ? undefined : fault?.message;
}

test.each([
  ['a reply', [say, end()]],
  ['a call and a reply', [call, result, say, end({ num_turns: 2 })]],
  ['a call, and then silence', [call, result, end({ result: '', num_turns: 2 })]],
  ['an answer with nothing in it', [nudge, end({ result: '', num_turns: 2 })]],
  ['a call that only the end tells was refused', [call, say, end({ permission_denials: [{ tool_use_id: 'a' }] })]],
  ['a structured answer', [call, result, end({ result: undefined, structured_output: {} })]],
  ['a turn that reached its limit before it said anything', [call, end(AT_LIMIT)]],
  ['a prompt that a hook blocked', [end({ result: 'Blocked by a hook.', modelUsage: {} })]],
])('%s adds up', (_, lines) => {
  expect(check(lines)).toBeUndefined();
});

test.each([
  ['nothing', [end({ result: '' })], 'no message'],
  ['a reply in the last line alone', [renamed(say), end()], 'no message'],
  ['a call, and a reply that is not read', [call, result, renamed(say), end({ result: undefined })], 'no message'],
  ['a reply that is not the last text', [say, call, result, end({ result: 'The secret is 7.' })], 'not the last'],
  ['a result alone', [renamed(call), result, say, end()], 'without its call'],
  ['a refusal alone', [say, end({ permission_denials: [{ tool_use_id: 'a' }] })], 'without its call'],
  ['a result alone, at the limit of turns', [renamed(call), result, end(AT_LIMIT)], 'without its call'],
  ['a call alone', [call, renamed(result), say, end()], 'without its result'],
  ['a step that is only counted', [renamed(call), renamed(result), say, end({ num_turns: 2 })], 'steps'],
])('%s does not add up', (_, lines, gap) => {
  expect(check(lines)).toContain(gap);
});

test('a broken connection spoils the reply, unless the work went on after it', () => {
  expect(isReplyBroken([say, broke, say].flatMap(readClaudeLine))).toBe(true);
  expect(isReplyBroken([say, broke, call, result, say].flatMap(readClaudeLine))).toBe(false);
});
