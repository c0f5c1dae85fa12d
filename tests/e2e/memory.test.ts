import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { converse, delegate } from '../support/conversation.ts';
import { putGreeter } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

const NUDGE = 'no agent is in progress';
const times = (text, part) => text.split(part).length - 1;

test('a conversation knows the unfinished builds and the lessons, also after compaction', async () => {
  const box = await sandbox({ pack: true });
  putGreeter(box, { source: false });
  const chat = converse(box);
  expect((await chat.say('The password is marmalade.')).sent).toContain('greeter (design): Show the brief');

  box.put('generated-agents/MEMORY.md', '# Lessons\n\n- Ask for real inputs first.\n');
  const compaction = await chat.say('/compact', ['<summary>We spoke.</summary>']);
  expect(compaction.sent).toContain('Keep, for each agent under construction');
  expect((await chat.say('Go on.')).sent).toContain('Ask for real inputs first.');

  const folder = 'generated-agents/.agentspawn/conversations';
  expect(box.read(`${folder}/${readdirSync(box.path(folder))[0]}`)).toContain('marmalade');
});

test('web research gets one nudge while no agent is in progress, and the researcher (on Opus, with no tool that writes) gets none', async () => {
  const box = await sandbox({ pack: true });
  const search = { tool: 'WebSearch', input: { query: 'VAT rates' } };
  // The search is itself a request to the model, which takes the step that follows it.
  const searches = [search, 'A result.', search, 'A result.'];

  const delegated = await converse(box, { args: ['--model', 'sonnet'] }).say('Go.', [delegate('researcher')], searches);
  const { tools, body } = delegated.requests.find((request) => request.inSubagent);
  expect(tools.toSorted()).toEqual(['Glob', 'Grep', 'Read', 'WebFetch', 'WebSearch']);
  expect(body.model).toContain('opus');
  expect(delegated.requests.filter((request) => request.inSubagent).length).toBeGreaterThan(2);
  expect(delegated.requests.map((request) => request.raw).join()).not.toContain(NUDGE);

  const idle = await converse(box).say('Go.', searches);
  expect(times(idle.sent, NUDGE)).toBe(1);
  expect(idle.denials).toEqual([]);

  putGreeter(box, { source: false });
  expect(times((await converse(box).say('Go.', searches)).sent, NUDGE)).toBe(0);
});
