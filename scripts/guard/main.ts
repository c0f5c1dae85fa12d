// The PreToolUse hook that is installed with an agent. Its arguments are its rules, and the way from this file to the
// project, if it lies in one.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { resolveFrom } from '../workspace/paths.ts';
import { findRefusal } from './decide.ts';
import { renderDenial } from './denial.ts';

function decide(): string | undefined {
  const [, file = '', rules = '', toProject] = process.argv;
  const event = JSON.parse(readFileSync(0, 'utf8'));
  if (typeof event.tool_name !== 'string') throw new Error('It names no tool.');
  const start = resolve(process.env.CLAUDE_PROJECT_DIR ?? '');
  const project = toProject ? resolve(file, toProject) : start;
  const folders = { project, start, cwd: event.cwd ?? start, home: resolveFrom(start, '~') };
  return findRefusal(JSON.parse(rules), { tool: event.tool_name, input: event.tool_input, folders });
}

try {
  const refusal = decide();
  if (refusal) console.log(renderDenial(refusal));
} catch (error) {
  console.log(renderDenial(`The call could not be checked against this agent's limits. ${error}`));
}
