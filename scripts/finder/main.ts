// A PreToolUse hook of a project's agent, whose instructions name its files from the project's root. In a folder below,
// this corrects those paths, and allows reading them as the root would. Its arguments are the agent's folders.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { correctCall } from './correct.ts';

const [, file = '', ...folders] = process.argv;
const { tool_name: tool, tool_input: input, cwd } = JSON.parse(readFileSync(0, 'utf8'));
// This file is .claude/agent-files/NAME/finder.cjs.
const root = resolve(file, '../../../..');
const answer = correctCall(tool, input, { root, folders, cwd, start: process.env.CLAUDE_PROJECT_DIR ?? cwd });
if (answer) console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', ...answer } }));
