import { mkdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash, converse, delegate, write } from '../support/conversation.ts';
import { answersOf, filesOf, keepCases } from '../support/examples.ts';
import { git, npmEnvironment } from '../support/pack.ts';
import { sandbox } from '../support/scratch.ts';

// The long suites keep the cases that read, write and take two turns. tests/pack/examples.test.ts runs them whole,
// and the demo takes commit-message from brief to use.
const EXAMPLES = [
  {
    name: 'ci-triage',
    usedIn: '../shop',
    bare: true,
    says: 'You triage failed CI runs',
    cases: ['off-by-one', 'known-flake', 'registry-down', 'green-run', 'saved-report', 'which-run'],
  },
  {
    name: 'support-desk',
    usedIn: 'generated-agents/support-desk',
    says: 'You draft replies for the support staff',
    cases: ['return-in-time', 'bicycle-shipping', 'refund-time', 'saved-draft', 'needs-order-number'],
  },
];

test.for(EXAMPLES)('$name goes from brief to use, with no permission prompt', { timeout: 600_000 }, async (example) => {
  const { name, usedIn, bare, says, cases } = example;
  const box = await sandbox({ pack: true, bare });
  const writes = (files) => files.map(([path, text]) => write(box.path(`generated-agents/${name}/${path}`), text));
  const { notes, design, source } = filesOf(name);
  mkdirSync(box.path(usedIn), { recursive: true });
  box.model.respond = answersOf(name);
  const chat = converse(box, { bypass: false, env: bare ? npmEnvironment() : {} });

  const designed = await chat.say('I need an agent.', [
    ...writes([...notes, ...design].map((file) => keepCases(file, cases))),
    bash(`agentspawn lint ${name}`),
  ]);
  expect(designed.sent).toContain('Rules of the factory');
  expect(designed.results.at(-1)).toContain('No findings.');

  const validating = [bash(`agentspawn validate ${name} --no-baseline`, { timeout: 600_000 })];
  const built = await chat.say(
    `/build ${name} and keep it short`,
    [...writes(source), delegate('evaluator')],
    validating,
  );
  expect(built.shown).toContain(`You approved the brief and suite of ${name}`);
  expect(built.results.join('\n')).toContain(`${name}: ship`);

  const delivered = await chat.say('/deliver', [bash(`agentspawn deliver ${name}`)]);
  expect(delivered.results[0]).toContain(`Delivered ${name}`);
  expect([designed, built, delivered].flatMap((turn) => turn.denials)).toEqual([]);
  for (const manual of ['README.md', 'MAINTENANCE.md'])
    expect(box.read(`generated-agents/${name}/${manual}`).replace("--prompt '{{Message}}'", '')).not.toContain('{{');
  expect(git(box.workspace, 'status', '--porcelain')).toBe('');

  const used = await converse(box, { cwd: box.path(usedIn) }).say(
    'Help me.',
    name === 'support-desk' ? [] : [delegate(name)],
  );
  const sent = used.requests.map((request) => request.raw).join('\n');
  expect(sent).toContain(says);
  for (const factory of [
    'Rules of the factory',
    'factory for agents',
    'memory-recall',
    'agentspawn build',
    'AGENT_DIR',
  ]) {
    expect(sent).not.toContain(factory);
  }
});
