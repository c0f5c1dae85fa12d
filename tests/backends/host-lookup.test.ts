import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { NO_USAGE } from '../../scripts/backends/backend.ts';
import { readLookupText, withHostLookup } from '../../scripts/backends/host-lookup.ts';
import { addLookupInstructions } from '../../scripts/lookup/hosts.ts';
import { LOOKUP_CALL, LOOKUP_FAILED, NO_ROWS_NOTICE } from '../../scripts/lookup/names.ts';
import { shellWord } from '../../scripts/workspace/text.ts';
import { fakeCursor } from '../support/backends.ts';
import { answerRows, lookupExamFiles } from '../support/exam.ts';
import { putGreeter, succeed } from '../support/greeter.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';

const FOLDER = '.codex/agent-files/greeter/lookup';
const SEARCH = `node ${FOLDER}/lookup.cjs`;
const SCRIPT = { way: 'script', folder: FOLDER } as const;

const shell = (command, output = '') => ({ name: 'Bash', input: { command }, output, denied: false });

test.for(['Ann\'s $(card) `is`\n"lost" \\ | node x', '卡丢了', 'one', ''])('a look-up of %j is read back', (text) => {
  expect(readLookupText(shell(`printf %s ${shellWord(text)} | ${SEARCH}`), SCRIPT, '/work')).toBe(text);
  expect(readLookupText(shell(`${SEARCH} <<'END'\n${text}\nEND\n`), SCRIPT, '/work')).toBe(text);
});

test.for([
  `printf %s 'a'; rm x; printf %s 'b' | ${SEARCH}`,
  `printf %s "$(rm x)" | ${SEARCH}`,
  `printf %s 'a' | ${SEARCH} > out.txt`,
  `printf %s 'a' | ${SEARCH}\nrm x`,
  `printf %s 'a' | node other/${FOLDER}/lookup.cjs`,
  `${SEARCH} <<END\n$(rm x)\nEND`,
  `${SEARCH} <<'END'; rm x\na\nEND`,
  `${SEARCH} <<'END'\na\nEND\nrm x\nEND`,
  `printf %s ${'a'.repeat(5000)};`,
])('a line that does more than look up stays a shell call: %#', (command) => {
  expect(readLookupText(shell(command), SCRIPT, '/work')).toBeUndefined();
});

async function deliverAgent() {
  const box = await sandbox();
  const brief = { lookup: 2, target: 'standalone', hosts: ['codex'] };
  const lab = openLabIn(box, { files: lookupExamFiles({ brief }) });
  lab.respond = answerRows(() => true);
  await lab.validate({ backend: 'codex' });
  await succeed(box, 'deliver greeter');
  return box;
}

test('a turn whose lookup fails is a fault of the set-up, before the model is called where that can be known', async () => {
  const box = await deliverAgent();
  const cwd = box.path('generated-agents/greeter');
  const send = (calls, env = box.env) =>
    withHostLookup({ cwd, env, prompt: 'Parcel', permission: 'trial', hostLookup: SCRIPT }, undefined, async () => {
      return { reply: 'ok', texts: [], calls, usage: NO_USAGE, exitCode: 0 };
    });
  const failure = (reason) => ({ isSetup: true, message: expect.stringMatching(`^${LOOKUP_FAILED} .*${reason}`) });
  const line = `printf %s 'Parcel' | ${SEARCH}`;

  expect(await send([shell(line, '<similar_examples>')])).toMatchObject({
    calls: [{ name: LOOKUP_CALL, input: { text: 'Parcel' } }],
    fault: undefined,
  });
  expect(await send([shell(line, 'Killed')])).toMatchObject({ fault: failure('Killed') });
  expect(await send([], { ...box.env, PATH: cwd })).toMatchObject({ reply: '', fault: failure('Node.js 20') });
  rmSync(`${cwd}/${FOLDER}/examples.index`);
  expect(await send([])).toMatchObject({ reply: '', fault: failure('deliver the agent again') });
});

test.for(['tool', 'script', 'hook'])('an agent that gets no rows from its %s answers, and says so', (way) => {
  const prompt = addLookupInstructions('Route it.', { way, folder: FOLDER });
  expect(prompt).toContain(`end your reply with: "${NO_ROWS_NOTICE}`);
});

test('`run` puts the rows before the task on cursor, for which an agent with `lookup` cannot be installed', async () => {
  const box = await deliverAgent();
  const readCalls = fakeCursor(box);
  await succeed(box, ['run', 'greeter', 'A rug', '--backend', 'cursor']);
  expect(readCalls().at(-1).input).toMatch(/<similar_examples>.*This rug.*# The task\n\nA rug$/s);
  expect(readCalls().at(-1).input).toContain('(\\u0040notes.txt)');

  putGreeter(box, { files: lookupExamFiles({ brief: { lookup: 2, hosts: ['cursor'] } }) });
  const { code, stdout, stderr } = await box.agentspawn('lint greeter');
  expect({ code, said: stdout + stderr }).toMatchObject({
    code: 1,
    said: expect.stringContaining('Remove cursor, or'),
  });
});
