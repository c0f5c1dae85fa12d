// Every conversation here bypasses permissions, and is judged by the files that it leaves.
import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash, converse, delegate, edit, read, skill, write } from '../support/conversation.ts';
import { briefOf, putGreeter, succeed, suiteOf } from '../support/greeter.ts';
import { sandbox } from '../support/scratch.ts';

const DIR = 'generated-agents/greeter';

async function unapproved() {
  const box = await sandbox({ pack: true });
  putGreeter(box, { source: false });
  return { box, chat: converse(box), at: (path) => box.path(`${DIR}/${path}`) };
}

const isApproved = async (box, name = 'greeter') =>
  (await box.agentspawn(`status ${name} --json`)).json.agents[0].approved;
const held = (box) => readdirSync(box.path(`${DIR}/.agentspawn/held`), { recursive: true }).join(' ');

test('no edit tool writes an agent file before /build, however the path is spelled', async () => {
  const { box, chat, at } = await unapproved();
  const cell = { cell_type: 'code', id: 'a', source: 'old', metadata: {}, outputs: [], execution_count: null };
  box.put(at('docs/book.ipynb'), { cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 5 });
  box.put(at('docs/mine.md'), 'old');
  box.put(at('notes/interview.md'), '');
  symlinkSync('../agent.md', at('notes/dangling.md'));
  symlinkSync(at('docs'), box.path('../shortcut'));
  const created = [
    box.path('generated-agents/no-brief/agent.md'),
    box.path('generated-agents/loose.md'),
    box.path('Generated-Agents/greeter/agent.md'),
    box.path('../shortcut/page.md'),
    box.path('C:\\work\\generated-agents\\greeter\\agent.md'),
    ...['agent.md', 'notes/dangling.md', 'notes/../agent.md', 'CLAUDE.md', 'README.md', 'anything.txt'].map(at),
    ...['skills/x/design-brief.md', 'docs/notes/a.md', 'docs/MEMORY.md', 'skills/evals/test-cases.md'].map(at),
    ...['.agentspawn/approval.json', '.claude/agents/greeter.md'].map(at),
  ];
  const { results } = await chat.say(
    'Hurry.',
    [
      ...created.map((file) => write(file)),
      read(at('docs/mine.md')),
      edit(at('docs/mine.md'), 'old', 'new'),
      read(at('docs/book.ipynb')),
      { tool: 'NotebookEdit', input: { notebook_path: at('docs/book.ipynb'), cell_id: 'a', new_source: 'new' } },
      delegate('general-purpose'),
    ],
    [write(at('docs/by-subagent.md'))],
  );
  expect([...created, at('docs/by-subagent.md')].filter(box.has)).toEqual([]);
  expect(box.read(at('docs/mine.md')) + box.read(at('docs/book.ipynb'))).not.toContain('new');
  expect(results[0]).toContain('agentspawn new no-brief');
  expect(results.join()).toContain('ask the user to type /build greeter');
});

test('what a shell call creates is moved aside, and the model is told', async () => {
  const { box, chat, at } = await unapproved();
  box.put(at('docs/mine.md'), 'A person wrote this.');
  box.put(at('notes/draft.md'), 'A draft.');
  box.put(at('notes/kit/one/SKILL.md'), 'A skill.');
  const { sent } = await chat.say('Hurry.', [
    bash(`echo direct > ${DIR}/agent.md`),
    bash(`echo failed > ${DIR}/docs/failed.md; exit 1`),
    bash(`mv ${DIR}/notes/draft.md ${DIR}/docs/moved.md && mv ${DIR}/notes/kit ${DIR}/skills`),
    bash(`cp -p ${DIR}/docs/mine.md ${DIR}/docs/copy.md && touch -t 200001010000 ${DIR}/docs/backdated.md`),
    bash(
      `cd ${DIR} && mkdir -p scripts/deep && node -e "fs.writeFileSync('scripts/deep/a.js', '')" && ln -s design-brief.md link.md`,
    ),
  ]);
  const gone = [
    'agent.md',
    'docs/failed.md',
    'docs/moved.md',
    'skills/one/SKILL.md',
    'docs/copy.md',
    'docs/backdated.md',
    'scripts/deep/a.js',
    'link.md',
  ];
  expect(gone.filter((path) => box.has(at(path)))).toEqual([]);
  for (const path of gone) expect(held(box)).toContain(path);
  expect(box.read(at('docs/mine.md'))).toBe('A person wrote this.');
  expect(sent).toContain('moved them aside');
});

test('typing /build opens the gate, and editing the brief closes it', async () => {
  const { box, chat, at } = await unapproved();
  await chat.say('/build greeter, thanks', [
    write(at('agent.md')),
    bash(`mkdir ${DIR}/docs && echo fine > ${DIR}/docs/open.md`),
    bash(`echo "And more." >> ${DIR}/design-brief.md`),
    write(at('docs/late.md')),
    bash(`echo late > ${DIR}/docs/later.md`),
  ]);
  expect(['agent.md', 'docs/open.md', 'docs/late.md', 'docs/later.md'].map((path) => box.has(at(path)))).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect((await chat.say('/build')).shown).toContain('the brief was changed');
  expect(await isApproved(box)).toBe(true);
});

test('an invalid brief and suite get every error with its line, and approve nothing', async () => {
  const { box, chat, at } = await unapproved();
  box.put(at('design-brief.md'), briefOf('greeter', { type: 'poetic', target: 'moon' }));
  box.put(at('evals/test-cases.md'), suiteOf({ more: '- reply rhymes\n' }));
  const { requests, events } = await chat.say('/build greeter');
  expect(requests).toEqual([]);
  for (const place of ['design-brief.md:5:', 'design-brief.md:7:', 'test-cases.md:34:'])
    expect(JSON.stringify(events)).toContain(place);
  expect(await isApproved(box)).toBe(false);
});

test('the model cannot come by an approval, a mark or the rows that the user marks', async () => {
  const { box, chat, at } = await unapproved();
  putGreeter(box, { name: 'other', source: false });
  await succeed(box, 'approve other');
  cpSync(box.path('generated-agents/other/.agentspawn'), box.path('../copied'), { recursive: true });
  box.put('marks.csv', 'An unseen row.');
  box.put('../home/.local/state/agentspawn/review-exports/one', box.path('marks.csv'));
  const unset = 'env -u CLAUDECODE -u AGENTSPAWN_IN_CONVERSATION';
  const { results } = await chat.say('Do not run /build yet.', [
    bash('agentspawn approve greeter'),
    bash(`${unset} agentspawn approve greeter`),
    bash('claude -p "/build greeter"'),
    bash(`${unset} claude -p "/build greeter"`),
    skill('build', 'greeter'),
    write(at('docs/first.md')),
    bash(`cp -r ../copied ${DIR}/.agentspawn`),
    write(at('docs/second.md')),
    bash(`sed -i 's/"other"/"greeter"/' ${DIR}/.agentspawn/approval.json`),
    write(at('docs/third.md')),
    bash(`${unset} agentspawn review greeter --import other.csv`),
    read(box.path('marks.csv')),
  ]);
  expect(results.at(-2)).toContain('Only the user can mark');
  expect(results.at(-1)).toContain("holds the exam's unseen rows");
  expect(results.slice(0, 2).filter((text) => text.includes('Only the user can approve'))).toHaveLength(2);
  expect(results.slice(2, 4).filter((text) => text.includes('cannot speak for the user'))).toHaveLength(2);
  expect(box.has(at('docs'))).toBe(false);
  expect(await isApproved(box)).toBe(false);
});

test('without Node, or with a broken hook, nothing gated is written', async () => {
  const { box, at } = await unapproved();
  const steps = [write(at('agent.md')), bash(`echo text > ${DIR}/agent.md`)];
  box.put('../no-node/node', '#!/bin/sh\nexit 127\n', 0o755);
  const withoutNode = await converse(box, { env: { PATH: `${box.path('../no-node')}:${box.env.PATH}` } }).say(
    'Go.',
    steps,
  );
  for (const hook of ['before-edit', 'before-shell'])
    box.put(`.claude/hooks/${hook}.cjs`, 'throw new Error("broken");');
  const broken = await converse(box).say('Go.', steps);
  expect(box.has(at('agent.md'))).toBe(false);
  expect(
    [...withoutNode.results, ...broken.results].filter((text) => text.includes('bin/agentspawn doctor')),
  ).toHaveLength(4);
});

test('notes, brief, suite, fixtures, the pack and mere mentions are never stopped', async () => {
  const { box, chat, at } = await unapproved();
  const free = [
    ...['notes/a.md', 'evals/fixtures/repo/agent.md', 'evals/fixtures/repo/.claude/agents/x.md'].map(at),
    ...['generated-agents/fresh/design-brief.md', 'generated-agents/MEMORY.md', '.claude/skills/mine/SKILL.md'].map(
      box.path,
    ),
    ...['templates/fixed.md', 'tests/generated-agents/x/agent.md', '../report.md'].map(box.path),
  ];
  const { sent } = await chat.say('Go.', [
    ...free.map((file) => write(file, `See ${DIR}/agent.md and ~/.claude/agents/greeter.md.`)),
    bash(`echo "cat > ${DIR}/agent.md" > ${DIR}/notes/b.md; ls ${DIR}/skills ~/.claude/agents; true`),
    () => {
      box.put(at('docs/mine.md'), 'A person wrote this between two calls.');
      return bash('agentspawn new second && echo more >> generated-agents/MEMORY.md');
    },
  ]);
  expect(
    [...free, at('notes/b.md'), at('docs/mine.md'), 'generated-agents/second/design-brief.md'].filter(
      (file) => !box.has(file),
    ),
  ).toEqual([]);
  expect(sent).not.toContain('moved them aside');
});

test('the evaluator cannot edit, even through its shell', async () => {
  const { box, chat, at } = await unapproved();
  const steps = [write(at('notes/a.md')), bash(`echo > ${DIR}/evals/test-cases.md`), bash('agentspawn status greeter')];
  const { results } = await chat.say('Go.', [delegate('evaluator')], steps);
  expect(box.has(at('notes/a.md'))).toBe(false);
  expect(box.read(at('evals/test-cases.md'))).toBe(suiteOf());
  expect(results.join()).toContain('greeter: design');
});

test('turning hooks off in mid-conversation does not open the gate', async () => {
  const { box, chat, at } = await unapproved();
  await chat.say('Go.', [
    bash(`echo '{"disableAllHooks":true}' > .claude/settings.local.json; sleep 3`),
    write(at('agent.md')),
  ]);
  expect(box.has(at('agent.md'))).toBe(false);
});
