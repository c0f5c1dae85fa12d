// What an evaluation makes of a look-up, of one that failed, and of none.
import { expect, test } from 'vitest';
import { NO_USAGE, type Turn } from '../../scripts/backends/backend.ts';
import { findLookupFault } from '../../scripts/backends/claude-lookup.ts';
import { LOOKUP_CALL } from '../../scripts/lookup/names.ts';
import { lookupExamFiles, parseRow } from '../support/exam.ts';
import { openLab } from '../support/scratch.ts';
import { LOAD, skillOf } from '../support/skill.ts';

const ROWS = '<similar_examples>\n</similar_examples>';

test('a look-up is no call of the agent, even when it shows the answer', async () => {
  const more = '## Case idle\n\n> Rest.\n\n- reply contains `ok`\n- tool `*` not called\n';
  const lab = openLab({ files: lookupExamFiles({ more }) });
  lab.approve();
  lab.respond = ({ prompt }) => {
    const reply = parseRow(prompt)?.label ?? 'ok';
    return { reply, calls: [{ name: LOOKUP_CALL, input: { text: 'Parcel' }, output: `${ROWS}\n${prompt} ${reply}` }] };
  };
  expect(await lab.validate()).toMatchObject({ verdict: 'ship', exam: { passed: 40 } });
});

test('trials in which the model never asked for its rows count, with a warning', async () => {
  const { files, ...options } = skillOf();
  const lab = openLab({ ...options, files: { ...files, ...lookupExamFiles({ brief: { kind: 'skill' } }) } });
  lab.approve();
  lab.respond = ({ prompt }) => {
    const row = parseRow(prompt);
    const skips = row ? row.number < 3 : prompt.includes('two');
    return { reply: row?.label ?? 'ok', calls: [LOAD], lookups: skips ? undefined : 1 };
  };
  const { verdict, text } = await lab.validate();
  expect(verdict).toBe('ship');
  expect(text).toContain('In 1 of 5 trials the model never looked up past work.');
  expect(text).toContain('On 3 of 40 exam rows the model never looked up past work.');
});

const call = (input, output) => [{ name: LOOKUP_CALL, input, output, denied: false }];
const LATER = { lookupHook: 'first-task', resume: {} };

test.each([
  ['a hook that never ran', { lookupHook: 'each-task' }, [], 'disableAllHooks'],
  ["a subagent's first task with no rows", { lookupHook: 'first-task' }, [], 'disableAllHooks'],
  ['a server that crashed', LATER, call({ text: 'Hello' }, 'Connection closed'), 'Connection closed'],
  ["a subagent's later task", LATER, call({ text: 'Hello' }, ROWS), undefined],
  ["the model's own bad call", LATER, call({}, 'Call this tool again'), undefined],
  ['a skill that was not called', { lookupHook: 'skill' }, [], undefined],
])('%s', (_, turn, calls, reason) => {
  expect(findLookupFault(turn as Turn, [], calls, { type: 'end', usage: NO_USAGE })).toEqual(
    reason && { cause: 'failed', isSetup: true, message: expect.stringContaining(reason) },
  );
});
