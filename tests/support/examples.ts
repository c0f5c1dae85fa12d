import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { play } from './model.ts';
import { ROOT } from './pack.ts';

const folderOf = (name) => join(ROOT, 'reference/examples', name);

/** An example's files as [path, text], in three groups: what each phase writes. */
export function filesOf(name) {
  const files = readdirSync(folderOf(name), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .map((file) => [relative(folderOf(name), file), readFileSync(file, 'utf8')]);
  const matching = (pattern) => files.filter(([path]) => pattern.test(path));
  return {
    notes: matching(/^notes\//),
    design: matching(/^(design-brief\.md|evals\/)/),
    source: matching(/^(agent\.md|skills\/|docs\/|scripts\/)/),
  };
}

export function copyExample(box, name) {
  cpSync(folderOf(name), box.path(`generated-agents/${name}`), { recursive: true });
}

/** Answers an example's cases as a good agent would. The answers are scripted, and say nothing of the agent's quality. */
export function answersOf(name, overrides = {}) {
  const answers = {
    ...JSON.parse(readFileSync(join(ROOT, `tests/support/answers/${name}.json`), 'utf8')),
    ...overrides,
  };
  const suite = readFileSync(join(folderOf(name), 'evals/test-cases.md'), 'utf8');
  const scripts = {};
  for (const section of suite.split(/^## Case /m).slice(1)) {
    const openings = [...section.matchAll(/\n\n> (.*)/g)].map((match) => match[1]);
    for (const [turn, cue] of openings.entries()) scripts[cue] = answers[section.split('\n')[0]][turn];
  }
  const [, wanted] = /^- should: (.*)/m.exec(suite) ?? [];
  if (wanted) scripts[wanted] = { tool: 'Agent', input: { subagent_type: name, description: 'A task', prompt: 'Go.' } };
  return (request) => (request.schema ? undefined : play(scripts, request));
}
