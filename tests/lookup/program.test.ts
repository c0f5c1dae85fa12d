// The installed program in each of its modes, and the shell lines that start it.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { configureAgent } from '../../scripts/render/config.ts';
import { pathEntry } from '../../scripts/runner/installed.ts';
import { writeAtomic } from '../../scripts/workspace/files.ts';
import { lookupExamFiles } from '../support/exam.ts';
import { put } from '../support/pack.ts';
import { openLab } from '../support/scratch.ts';

const NEAREST = expect.stringMatching(/^<similar_examples>\n.*\n\{"input":"Charged twice for a kettle/);

const stopsWith = (detail) => ({
  stdout: expect.stringMatching(/"deny".*The lookup of past work failed/),
  stderr: expect.stringContaining(detail),
});

function install() {
  const lab = openLab({ files: lookupExamFiles() });
  const home = join(lab.root, "it's home/.claude");
  const { files, lookup } = configureAgent(lab.load(), 'claude', { target: 'user', home });
  for (const { path, content } of files) writeAtomic(join(home, path), content);
  const manifest = JSON.parse(String(files.find(({ path }) => path.endsWith('/plugin.json')).content));
  const delegate = (tool_input, env = {}) =>
    spawnSync('/bin/sh', ['-c', manifest.hooks.PreToolUse[0].hooks[0].command], {
      input: JSON.stringify({ hook_event_name: 'PreToolUse', tool_name: 'Agent', tool_input }),
      env: { PATH: process.env.PATH, CLAUDE_PROJECT_DIR: join(lab.root, 'shop/below'), ...env },
      encoding: 'utf8',
    });
  return { root: lab.root, folder: join(home, lookup), delegate };
}

test('it prints the rows for a text, and serves the same to an MCP client', async () => {
  const program = join(install().folder, 'lookup.cjs');
  const printed = spawnSync(process.execPath, [program], { input: 'A kettle', encoding: 'utf8' }).stdout.trimEnd();
  expect(printed).toEqual(NEAREST);

  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [program, 'serve'] }));
  onTestFinished(() => client.close());
  const call = (input) => client.callTool({ name: 'similar_examples', arguments: input });
  expect(await client.listTools()).toMatchObject({ tools: [{ name: 'similar_examples' }] });
  expect(await call({ text: 'A kettle' })).toMatchObject({ content: [{ text: printed }] });
  expect(await call({ query: 3 })).toMatchObject({ isError: true });
  await expect(client.callTool({ name: 'other' })).rejects.toThrow('The only tool is similar_examples.');
});

test("the hook adds rows to its own agent's task, and stops that task alone when it cannot", () => {
  const { root, folder, delegate } = install();
  const own = { subagent_type: 'greeter', prompt: 'A kettle \\n %s', description: 'A task' };
  const other = { subagent_type: 'greeter-two', prompt: '"subagent_type":"greeter"' };
  const { updatedInput } = JSON.parse(delegate(own).stdout).hookSpecificOutput;
  expect({ ...updatedInput, prompt: updatedInput.prompt.split('\n\n') }).toEqual({
    ...own,
    prompt: [own.prompt, NEAREST],
  });
  const replayed = { ...own, prompt: 'Where is my lamp? A kettle' };
  expect(delegate(replayed, { AGENTSPAWN_TASK_START: '18' }).stdout).not.toContain('shipping');

  put(join(root, 'bin/cat'), '#!/bin/sh\nexec /bin/cat\n', 0o755);
  const withoutNode = { PATH: join(root, 'bin') };
  expect(delegate(own, withoutNode)).toMatchObject(stopsWith('needs Node.js'));
  expect(delegate(other, withoutNode)).toMatchObject({ status: 0, stdout: '' });
  put(join(folder, 'lookup.cjs'), '');
  expect(delegate(own)).toMatchObject(stopsWith('is missing or was edited'));

  put(join(root, 'shop/.claude/agents/greeter.md'), "The project's own greeter.");
  expect(delegate(own)).toMatchObject({ status: 0, stdout: '' });
});

test("an installed file brings its rows to another CLI, without Claude Code's means", async () => {
  const { root, folder } = install();
  const agent = await pathEntry(join(folder, '../../../agents/greeter.md'), root).load();
  expect(agent).toMatchObject({
    lookup: folder,
    data: { hooks: undefined, mcpServers: undefined },
    turn: { instructions: expect.not.stringContaining('Past work') },
  });
});
