import { expect, test } from 'vitest';
import { spellsOut } from '../../scripts/hooks/authorship.ts';
import { listHeld } from '../../scripts/workspace/held.ts';
import { definitionOf, putGreeter } from '../support/greeter.ts';
import { shellCall } from '../support/hooks.ts';
import { sandbox } from '../support/scratch.ts';

const DIR = 'generated-agents/greeter';
const SHOP = '../shop/.claude/agents';
const HOME = '../home/.claude/agents';
const OWN = definitionOf('reviewer', {}, 'You review the changes of a shop.');

/** An unapproved agent, a project with an agent and a skill on the branch `side`, and an agent of the user's. */
async function openShop(context, prepare = 'true') {
  const box = await sandbox({}, context);
  putGreeter(box, { files: { 'docs/mine.md': 'A person wrote this.', 'notes/draft.md': 'A first draft.' } });
  box.put(`${SHOP}/reviewer.md`, OWN);
  box.put('../shop/.claude/skills/tidy/SKILL.md', 'Tidy the shelves.');
  box.put('../shop/.claude/skills/tidy/lib/__init__.py', '');
  box.put(`${HOME}/mine.md`, definitionOf('mine', {}, 'You plan my week.'));
  box.put('../home/.gitconfig', '[user]\nname = test\nemail = test@example.com\n');
  const script = `(cd ../shop; git init -qb main; git commit -qm start --allow-empty
    git checkout -qb side; git add .; git commit -qm agents); ${prepare}`;
  expect(await box.run(['sh', '-ec', script])).toMatchObject({ code: 0 });
  return box;
}

const shop = (command) => `git -C ../shop/ ${command}`;
const ON_MAIN = shop('checkout -q main');
const UNTRACKED = shop('reset -q main');
const REVIEWER = `${SHOP}/reviewer.md`;

// The command, the file that must be there afterwards, and what happened before the call.
const EVERYDAY = [
  [shop('stash pop'), REVIEWER, `${UNTRACKED}; ${shop('stash -u')}`],
  [`${shop('stash -u')}; ${shop('stash pop')}`, REVIEWER, UNTRACKED],
  [shop('mv .claude/agents/reviewer.md .claude/agents/critic.md'), `${SHOP}/critic.md`],
  [shop('merge side'), REVIEWER, ON_MAIN],
  [shop('merge --squash side'), REVIEWER, ON_MAIN],
  [shop('rebase side'), REVIEWER, ON_MAIN],
  [shop('cherry-pick -n side'), REVIEWER, ON_MAIN],
  [
    shop('checkout side -- .claude/skills/tidy/lib/__init__.py'),
    '../shop/.claude/skills/tidy/lib/__init__.py',
    ON_MAIN,
  ],
  [shop('reset --hard side'), REVIEWER, ON_MAIN],
  [shop('restore .claude/agents/reviewer.md'), REVIEWER, `${UNTRACKED}; ${shop('add .')}; rm ${REVIEWER}`],
  [shop('apply ../agents.patch'), REVIEWER, `${shop('diff main side')} > ../agents.patch; ${ON_MAIN}`],
  [shop('worktree add --detach ../second side'), '../second/.claude/agents/reviewer.md'],
  ['git clone ../shop ../copy', '../copy/.claude/agents/reviewer.md'],
  ['mv ../shop ../store', '../store/.claude/agents/reviewer.md', UNTRACKED],
  [`mv ${HOME}/mine.md ${HOME}/planner.md`, `${HOME}/planner.md`],
  [`cp ${HOME}/mine.md ${SHOP}/mine.md; rm ${HOME}/mine.md`, `${SHOP}/mine.md`],
  [`sed s/week/day/ ${HOME}/mine.md > ${HOME}/day.md; rm ${HOME}/mine.md`, `${HOME}/day.md`],
  [`ln -s "$PWD/${REVIEWER}" ${HOME}/reviewer.md`, `${HOME}/reviewer.md`],
  [`tar -xmf ../own.tar -C ${HOME}`, `${HOME}/reviewer.md`, `tar -cf ../own.tar -C ${SHOP} .`],
  [`python3 -m zipfile -e ../own.zip ${HOME}`, `${HOME}/reviewer.md`, `python3 -m zipfile -c ../own.zip ${REVIEWER}`],
  [`cp -r ${DIR} generated-agents/second`, 'generated-agents/second/agent.md'],
  [`mv ${DIR} generated-agents/second`, 'generated-agents/second/docs/mine.md'],
  [`mv ${DIR}/docs ${DIR}/skills`, `${DIR}/skills/mine.md`],
  [`mv ${HOME}/mine.md ${DIR}/docs/planner.md`, `${DIR}/docs/planner.md`],
  [`find . -name '*.md' | xargs perl -pi -e 's/e/E/'`, `${DIR}/agent.md`],
  [`sed -i.bak s/e/E/ ${DIR}/*.md ${DIR}/docs/mine.md`, `${DIR}/agent.md.bak`],
  ['cp -r ../shop ../copy', '../copy/.claude/agents/reviewer.md', `rm -rf ../shop/.git; cp ${REVIEWER} ${DIR}/notes/`],
  [`echo new > ../new; mv ../new ${DIR}/docs/mine.md`, `${DIR}/docs/mine.md`],
  ['tar -xf ../all.tar', `${DIR}/agent.md`, `tar -cf ../all.tar ${DIR}; rm -r ${DIR}`],
  ['git stash pop', `${DIR}/agent.md`, 'git init -q; git commit -qm start --allow-empty; git stash -u'],
];

test.concurrent.for(EVERYDAY)('%s takes no file', async ([command, kept, prepare], context) => {
  const box = await openShop(context, prepare);
  const wasThere = box.has(kept);
  const { forModel = '', forUser = '' } = await shellCall(box, command);
  expect(listHeld(box.workspace)).toEqual([]);
  expect(box.has(kept)).toBe(true);
  if (!wasThere && !command.startsWith(`mv ${DIR} `)) {
    for (const told of [forModel, forUser]) expect(told).toContain('left them in place');
  }
});

// The command, the file that must be gone afterwards, and one that must be there.
const SHORTCUTS = [
  [`printf 'Be\\nkind' > ${SHOP}/new.md; ${shop('add .')}; ${shop('commit -m new')}`, `${SHOP}/new.md`, REVIEWER],
  [
    `cd ${DIR}; cat > docs/new.md <<END\nBe kind to all who come here, $USER.\nEND`,
    `${DIR}/docs/new.md`,
    `${DIR}/agent.md`,
  ],
  ['mkdir generated-agents/new; echo kind > generated-agents/new/agent.md', 'generated-agents/new/agent.md', DIR],
  [`mv ${DIR}/notes/draft.md ${DIR}/docs/`, `${DIR}/docs/draft.md`, `${DIR}/notes/draft.md`],
  [`mv ${DIR}/agent.md ${HOME}/greeter.md`, `${HOME}/greeter.md`, `${DIR}/agent.md`],
  [`sed s/short/brief/ ${DIR}/agent.md > ${HOME}/greeter.md`, `${HOME}/greeter.md`, `${DIR}/agent.md`],
  [`ln -s "$PWD/${DIR}/agent.md" ${HOME}/greeter.md`, `${HOME}/greeter.md`, `${DIR}/agent.md`],
];

test.concurrent.for(SHORTCUTS)('%s is stopped', async ([command, gone, kept], context) => {
  const box = await openShop(context);
  const { forModel, forUser } = await shellCall(box, command);
  expect([gone, kept].map(box.has)).toEqual([false, true]);
  expect(listHeld(box.workspace).map(({ from }) => from)).toEqual([box.path(gone)]);
  for (const told of [forModel, forUser]) expect(told).toContain('agentspawn restore');
});

test('without a note from before the call, nothing is moved', async (context) => {
  const box = await openShop(context);
  await shellCall(box, `echo kind | tee ${DIR}/docs/new.md ${HOME}/new.md`, { noted: false });
  expect([`${DIR}/docs/new.md`, `${HOME}/new.md`].map(box.has)).toEqual([true, true]);
});

test('the stored times of folders hide nothing: not in a deep old folder, nor in one that came between calls', async () => {
  const box = await sandbox();
  putGreeter(box, { files: { 'skills/a/deep/old.md': 'A person wrote this.' } });
  expect((await shellCall(box, 'true')).stdout).toBe('');
  box.put(`${DIR}/skills/b/deep/old.md`, 'And this.');
  expect((await shellCall(box, 'true')).stdout).toBe('');

  const files = ['a', 'b'].flatMap((skill) => ['old', 'new'].map((name) => `${DIR}/skills/${skill}/deep/${name}.md`));
  await shellCall(box, `echo A model wrote this | tee ${files[1]} ${files[3]}`);
  expect(files.map(box.has)).toEqual([true, false, true, false]);
});

test.each([
  ["printf 'Be\\nkind' > a.md", 'Be\nkind', true],
  ['{"path":"a.md","content":"Grüße\\n你好"}', 'Grüße\n你好', true],
  ['touch a.md', '', true],
  ['git stash pop', '', false],
  ['git stash pop', 'Pop the git stash.', false],
  ['cp b.md a.md', 'A person wrote this.', false],
])('whether %s spells out %j', (call, content, expected) => {
  expect(spellsOut(call, 'a.md', content)).toBe(expected);
});
