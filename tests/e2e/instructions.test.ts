import { expect, test } from 'vitest';
import { ACTS } from '../support/backends.ts';
import { putGreeter, suiteOf } from '../support/greeter.ts';
import { tryWrite } from '../support/hooks.ts';
import { instructionsBriefOf, RULES } from '../support/instructions.ts';
import { play } from '../support/model.ts';
import { createRepository } from '../support/repository.ts';
import { sandbox } from '../support/scratch.ts';

const OLD = 'Speak like an old parrot.';
const STATUS = 'echo "status:[$(git status --porcelain -- "*.md")$(git diff)]"';

/** What each side's requests hold, for one case at a commit with an AGENTS.md and these links. */
async function readRequests({ text = RULES, brief = {}, links = {} }) {
  const box = await sandbox();
  const ref = createRepository(box.path('../shop')).commit('Start', { 'AGENTS.md': OLD }, links);
  const keys = { projects: ['../shop'], tools: ['Read', 'Bash'], ...brief };
  putGreeter(box, {
    source: false,
    files: {
      'design-brief.md': instructionsBriefOf(keys),
      'evals/test-cases.md': suiteOf({ keys: `scores: false\nrepo: ../shop\nref: "${ref}"\n` }),
      'instructions.md': text,
    },
  });
  box.model.respond = (request) => play({ 'Greet number': [ACTS.claude.shell(STATUS)] }, request);
  const validate = async (more) => {
    box.model.requests.length = 0;
    const { json, stderr } = await box.agentspawn(`validate greeter --case one --json${more}`);
    expect(json?.cases?.[0].status, stderr).toBe('passed');
    return box.model.requests.map(({ raw }) => raw).join('\n');
  };
  return { box, agent: await validate(' --no-baseline'), baseline: await validate('') };
}

test("the text takes the place of the repository's link, and the baseline has none", async () => {
  const { agent, baseline } = await readRequests({ links: { 'CLAUDE.md': 'AGENTS.md' } });
  expect(agent).toContain('like a pirate');
  expect(baseline).not.toContain('like a pirate');
  for (const sent of [agent, baseline]) {
    expect(sent).not.toContain(OLD);
    expect(sent).toContain('status:[]');
  }
});

test("a file that the commit lacks is no change, its import is the commit's, and the hooks guard only the source", async () => {
  const { box, agent, baseline } = await readRequests({
    text: `${RULES}\n@../AGENTS.md\n`,
    brief: { file: '.claude/CLAUDE.md' },
  });
  for (const text of ['like a pirate', OLD, 'status:[]']) expect(agent).toContain(text);
  expect(baseline).not.toContain(OLD);
  expect((await tryWrite(box, 'generated-agents/greeter/instructions.md')).refusal).toContain('/build greeter');
  expect((await tryWrite(box, '../shop/.claude/CLAUDE.md')).refusal).toBeUndefined();
  expect((await box.agentspawn('launcher Shop generated-agents/greeter')).stderr).toContain('an instruction file');
});
