// Installed with an agent, beside its past rows.
//   lookup.cjs            prints the rows that are nearest to the text on stdin
//   lookup.cjs hook NAME  answers the hook event on stdin, for the agent or skill of that name
//   lookup.cjs serve      serves the tool `similar_examples` over MCP
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { createRowFinder } from './answer.ts';
import { answerHook } from './hook.ts';
import { TASK_START } from './names.ts';

async function main([file = '', mode, name = '']: string[]): Promise<void> {
  const findRows = createRowFinder(dirname(resolve(file)));
  if (mode === 'serve') return (await import('./server.ts')).serveLookup(findRows);
  if (mode === undefined) return console.log(findRows(readFileSync(0, 'utf8')));
  if (mode !== 'hook')
    throw new Error(`There is no mode "${mode}". Give \`hook\`, \`serve\`, or none and a text on stdin.`);
  const start = Number(process.env[TASK_START] ?? 0);
  const answer = answerHook(JSON.parse(readFileSync(0, 'utf8')), name, (prompt) => findRows(prompt.slice(start)));
  if (answer) console.log(JSON.stringify(answer));
}

main(process.argv.slice(1)).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 2;
});
