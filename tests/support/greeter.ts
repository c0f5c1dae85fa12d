// The smallest agent that can ship, for tests that are about something else.
import { stringify } from 'yaml';
import { shareKey, withSharedTrials } from './shared-trials.ts';

export const PROMPT = 'You greet people, warmly and in a single short sentence.';
export const CASES = ['one', 'two', 'three', 'four', 'five'];

/** Options for a suite that calls no judge, which halves the calls of a run. */
export const UNSCORED = { keys: 'scores: false\n' };

export function briefOf(name = 'greeter', keys = {}) {
  const failures = ['rude', 'long', 'silent'].map((id) => ({
    id,
    what: `It is ${id}`,
    cost: 'A frown',
    prevented_by: ['tools'],
    checked_by: ['case:one'],
  }));
  const data = {
    format: 1,
    name,
    summary: 'Greets people.',
    type: 'creative',
    tier: 1,
    target: 'user',
    tools: ['Read'],
    failures,
  };
  return `---\n${stringify({ ...data, ...keys }, { aliasDuplicateObjects: false })}---\n# ${name}\n`;
}

/** The scripted model says "ok" unless told otherwise, so these cases pass by default. */
export function suiteOf({ more = '', keys = '' } = {}) {
  const cases = CASES.map((id) => `## Case ${id}\n\n> Greet number ${id}.\n\n- reply contains \`ok\`\n`);
  return `---\nformat: 1\n${keys}---\n${cases.join('\n')}\n${more}`;
}

export function definitionOf(name = 'greeter', keys = {}, body = PROMPT) {
  return `---\n${stringify({ name, description: 'Use to greet someone.', ...keys })}---\n${body}\n`;
}

/** The files of a greeter with a model, a skill and knowledge. */
export const EQUIPPED = {
  'agent.md': definitionOf(
    'greeter',
    { model: 'sonnet' },
    `${PROMPT} Sign as \${USER}. See \${AGENT_DIR}/docs/words.md.`,
  ),
  'docs/words.md': 'Say ahoy.',
  'skills/wave/SKILL.md': '---\nname: wave\ndescription: Use to wave.\n---\nWave with both hands.\n',
};

/** `source: false` leaves it as it stands before /build. */
export function putGreeter(
  box,
  { name = 'greeter', brief = {}, suite = {}, keys = {}, files = {}, source = true } = {},
) {
  const all = {
    'design-brief.md': briefOf(name, brief),
    'evals/test-cases.md': suiteOf(suite),
    ...(source ? { 'agent.md': definitionOf(name, keys) } : {}),
    ...files,
  };
  for (const [path, content] of Object.entries(all)) box.put(`generated-agents/${name}/${path}`, content);
}

export function putUserAgents(box, amount) {
  for (let index = 0; index < amount; index++)
    box.put(`../home/.claude/agents/own-${index}.md`, definitionOf(`own-${index}`));
}

export async function succeed(box, args, options?) {
  const result = await box.agentspawn(args, options);
  if (result.code !== 0)
    throw new Error(`agentspawn ${args} ended with ${result.code}:\n${result.stdout}${result.stderr}`);
  return result;
}

/** Approved in a terminal, and passed in real runs against the scripted model. */
export async function passGreeter(box, options = {}) {
  const { name = 'greeter' } = options;
  shareKey(box);
  putGreeter(box, options);
  await succeed(box, `approve ${name}`);
  await withSharedTrials(box, { name, ...options.brief }, () => succeed(box, `validate ${name} --no-baseline`));
}
