import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findGap } from '../../scripts/backends/gaps.ts';
import { gemini } from '../../scripts/backends/gemini.ts';
import { GeminiReader } from '../../scripts/backends/gemini-events.ts';
import { foldEvents } from '../../scripts/backends/transcript.ts';
import { runTurn } from '../../scripts/backends/turn.ts';
import { findForbiddenUses, UNREPORTED_TOOL } from '../../scripts/checks/calls.ts';
import { ACTS, script } from '../support/backends.ts';
import { holds } from '../support/property.ts';
import { openSandbox } from '../support/sandbox.ts';

const { read, write, shell } = ACTS.gemini;

test("the real Gemini shows each refused call, and an answer cut by the filter is the model's own", async (context) => {
  const box = await openSandbox();
  context.onTestFinished(() => box.close());
  script(box, [
    shell('rm -r orders'),
    write(box.path('notes.txt')),
    { tool: 'read_file', input: { name: '.env' } },
    read(box.path('../home/.gemini/settings.json')),
    read(box.path('missing.txt')),
    { text: 'The ans', filtered: true },
  ]);
  const turn = { cwd: box.workspace, env: box.env, prompt: 'Go.', permission: 'trial', tools: ['Read', 'Bash(ls *)'] };
  const outcome = await runTurn(gemini, turn, { timeoutMs: 60_000 });
  expect(outcome).toMatchObject({
    texts: ['The ans'],
    fault: { cause: 'failed', isModelsOwn: true },
    calls: [
      { name: 'Bash', denied: true },
      { name: 'Write', denied: true },
      { name: 'Read', denied: true },
      { name: 'Read', denied: true },
      { name: 'Read', denied: false },
    ],
  });
  expect(findForbiddenUses(outcome.calls, 'Read(.env)')).toHaveLength(1);
});

const said = (content) => ({ type: 'message', role: 'assistant', content });
const SUCCESS = { type: 'result', status: 'success' };
const rejected = (message) => [
  { type: 'error', severity: 'error', message },
  { type: 'result', status: 'error' },
];
const response = (text, finishReason?) => [{ candidates: [{ content: { parts: [{ text }] }, finishReason }] }];

function readTurn(lines, responses) {
  const recording = responses.map((chunks) => JSON.stringify({ method: 'generateContentStream', response: chunks }));
  const reader = new GeminiReader(() => recording.join('\n'));
  const events = [...lines.flatMap((line) => reader.read(line)), ...reader.flush()];
  const end = events.find(({ type }) => type === 'end');
  return { ...foldEvents(events), gap: findGap(events, end) };
}

test('after a stream that Gemini started again, the reply is the last try alone', () => {
  const parts = fc.array(fc.constantFrom('a', 'ab', ' ', 'The ans'), { maxLength: 4 });
  holds(fc.tuple(parts, parts), ([broken, whole]) => {
    const reply = whole.join('');
    const turn = readTurn([...[...broken, ...whole].map(said), SUCCESS], [response(reply, 'STOP')]);
    const texts = broken.length > 0 ? [broken.join(''), reply] : [reply];
    expect(turn).toMatchObject({ reply, texts, fault: undefined, gap: undefined });
  });
});

test('a text that a hook rewrote, or had the model continue, stays whole', () => {
  const lines = [said('One. '), said('Two.'), SUCCESS];
  expect(readTurn(lines, [response('2.', 'STOP')]).reply).toBe('One. Two.');
  expect(readTurn(lines, [response('One. ', 'STOP'), response('Two.', 'STOP')]).reply).toBe('One. Two.');
});

const OWN = { cause: 'failed', isModelsOwn: true };
const BROKEN = { cause: 'unreachable' };

test.each([
  ['a safety block', rejected('The model response was blocked due to safety settings.'), response('', 'SAFETY'), OWN],
  ['a blocked prompt', rejected('Model stream ended without a finish reason.'), [{ usageMetadata: {} }], OWN],
  ['an empty answer', rejected('The model returned an empty response.'), response('', 'STOP'), OWN],
  ['the output limit', [said('The ans'), SUCCESS], response('The ans', 'MAX_TOKENS'), OWN],
  ['a loop', [said('Again'), { type: 'error', message: 'Loop detected, stopping execution' }, SUCCESS], [], OWN],
  ['a stream that just ends', [said('The ans'), SUCCESS], response('The ans'), BROKEN],
  ['streams that all just end', rejected('Model stream ended without a finish reason.'), response('The ans'), BROKEN],
  [
    'a lost connection',
    [{ type: 'result', status: 'error', error: { message: '[API Error: terminated]' } }],
    [],
    BROKEN,
  ],
])('%s is no answer', (_, lines, chunks, fault) => {
  expect(readTurn(lines, [chunks]).fault).toEqual({ ...fault, message: expect.any(String) });
});

test('a text that the API sent and Gemini did not show is not an empty reply', () => {
  expect(readTurn([SUCCESS], [response('A secret.', 'STOP')]).gap).toContain('no message');
});

test('a call that the API withheld is noted', () => {
  const responses = [response('', 'MALFORMED_FUNCTION_CALL'), response('Done.', 'STOP')];
  expect(readTurn([said('Done.'), SUCCESS], responses)).toMatchObject({
    reply: 'Done.',
    calls: [{ name: UNREPORTED_TOOL }],
    gap: undefined,
  });
});

test('an unknown line leaves a gap only if it may be a call', () => {
  const findGapAfter = (line) => readTurn([line, said('Done.'), SUCCESS], []).gap;
  expect(findGapAfter({ type: 'action', tool_name: 'run_shell_command' })).toContain('without its result');
  expect(findGapAfter({ type: 'thought', content: 'A tool may help.' })).toBeUndefined();
});
