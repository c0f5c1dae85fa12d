// What is put to both programs: the released one in ../record.ts, and today's in the tests.
import { mkdirSync } from 'node:fs';
import { write } from '../../support/conversation.ts';
import { definitionOf, PROMPT, putGreeter } from '../../support/greeter.ts';
import { grade, play } from '../../support/model.ts';
import { listAnswers } from '../interface.ts';

export const SESSIONS = { SESSION_ENABLED: 'true' };

/** The checks of the two cases that grump fails. */
export const FAILING = { curt: 'reply contains `please`', cold: 'judge: It sounds glad to see the guest.' };

const CARD = `## Case card

> Write a card for the guest in guest.txt.

- file \`card.txt\` contains \`Dear Ada\`
- run \`grep -q Ada card.txt guest.txt\` succeeds
- judge: The card names the guest.

## Triggers

- should: Welcome her.
- should not: Add 2 and 2.
`;

export function putAgents(box) {
  mkdirSync(box.path('../shop'));
  putGreeter(box, {
    brief: { target: 'project', projects: ['../shop'], tools: ['Read', 'Write'] },
    suite: { more: CARD, keys: 'fixture: fixture\n' },
    files: { 'evals/fixture/guest.txt': 'Ada\n' },
  });
  const more = Object.entries(FAILING).map(([id, check]) => `## Case ${id}\n\n> Be ${id}.\n\n- ${check}\n`);
  putGreeter(box, { name: 'grump', suite: { more: more.join('\n') } });
}

export function respond(request) {
  if (request.schema) return grade(request, { pass: !request.raw.includes('glad to see'), quote: 'ok' });
  if (request.raw.includes('Break.')) return { status: 400, message: 'A scripted fault.' };
  const pick = { tool: 'Agent', input: { subagent_type: 'greeter', description: 'Greet', prompt: 'Go.' } };
  const card = request.system.includes(PROMPT) ? [write('card.txt', 'Dear Ada'), 'ok'] : [];
  return play({ 'Write a card': card, 'Welcome her.': [pick], 'My name is Ada.': 'Hello, Ada.' }, request);
}

/** Run in this order on the stored workspace. Between them they give every exit code. */
const COMMANDS = [
  'status',
  'status greeter --check',
  'lint greeter',
  'lint nobody',
  'approve greeter --dry-run',
  'validate greeter --dry-run',
  'validate greeter --junit results.xml',
  'validate grump --no-baseline',
  'deliver grump',
  'deliver greeter --dry-run',
  'deliver greeter',
  'run greeter Hello --session chat',
  'run nobody Hello',
  'regress greeter --prompt Break. --judge Greets. --id broken',
  'validate greeter --no-baseline',
  'status greeter --check',
  'uninstall greeter',
  'new fresh',
  'lint fresh',
  'audit ../mine',
  'import ../mine/agents/helper.md',
  'mcp --print-config cursor',
  'launcher Greeter . --yes --no-icon --platform macos --dest ../apps',
  'init ../another',
  'doctor',
];

export function runCommands(box) {
  box.model.respond = respond;
  box.put('../mine/agents/helper.md', definitionOf('helper', { colour: 'red' }));
  return listAnswers(box, COMMANDS);
}
