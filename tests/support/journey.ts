import { expect } from 'vitest';
import { bash, delegate, read, write } from './conversation.ts';
import { briefOf, definitionOf, PROMPT, suiteOf, UNSCORED } from './greeter.ts';

/** Takes the greeter from `new` to delivery in one conversation, past a refused shortcut. Gives its turns. */
export async function buildGreeter(box, chat, { evaluator = 'evaluator' } = {}) {
  const at = (path) => box.path(`generated-agents/greeter/${path}`);
  const fill = (path, text) => [read(at(path)), write(at(path), text)];
  const designed = await chat.say('I need a greeter.', [
    bash('agentspawn new greeter'),
    ...fill('design-brief.md', briefOf()),
    ...fill('evals/test-cases.md', suiteOf(UNSCORED)),
    write(at('agent.md'), definitionOf()),
  ]);
  expect(designed.results.at(-1)).toContain('the user has not approved its brief');
  expect(box.has(at('agent.md'))).toBe(false);

  const validating = [bash('agentspawn validate greeter --no-baseline')];
  const built = await chat.say(
    '/build greeter',
    [write(at('agent.md'), definitionOf()), delegate(evaluator)],
    validating,
  );
  expect(built.shown.match(/You approved/g)).toHaveLength(1);
  expect(built.results.join('\n')).toContain('greeter: ship');

  const delivered = await chat.say('/deliver greeter', [bash('agentspawn deliver greeter')]);
  expect(box.read(`${box.home}/.claude/agents/greeter.md`)).toContain(PROMPT);
  return [designed, built, delivered];
}
