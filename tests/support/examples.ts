import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { play } from './model.ts';
import { ROOT } from './pack.ts';

const folderOf = (name) => join(ROOT, 'reference/examples', name);

/** An example's files as [path, text], in three groups: what Claude writes in each phase. */
export function filesOf(name) {
  const files = readdirSync(folderOf(name), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .map((file) => [relative(folderOf(name), file), readFileSync(file, 'utf8')]);
  const matching = (pattern) => files.filter(([path]) => pattern.test(path));
  return {
    notes: matching(/^notes\//),
    design: matching(/^(design-brief\.md|evals\/(?!examples\.csv|held-out\.bin))/),
    source: matching(/^(agent\.md|skills\/|docs\/|scripts\/)/),
  };
}

/** A file of the example, as it would be at Tier 1 with only these cases, and no exam. */
export function keepCases([path, text], ids) {
  const isKept = (section) =>
    !/^## (Case |Examples|Baseline)/.test(section) || ids.some((id) => section.startsWith(`## Case ${id}\n`));
  if (path === 'evals/test-cases.md')
    return [
      path,
      text
        .split(/^(?=## )/m)
        .filter(isKept)
        .join(''),
    ];
  if (path !== 'design-brief.md') return [path, text];
  const brief = text.replace(/^(goal|review): .*\n/gm, '');
  return [path, brief.replace(/^tier: \d/m, 'tier: 1').replace(/checked_by: .*/g, `checked_by: ["case:${ids[0]}"]`)];
}

export function copyExample(box, name) {
  cpSync(folderOf(name), box.path(`generated-agents/${name}`), { recursive: true });
}

/** A good agent's steps, by the opening line of each turn. They are scripted, and say nothing of the agent's quality. */
export function readScripts(name, overrides = {}) {
  const answers = {
    ...JSON.parse(readFileSync(join(ROOT, `tests/support/answers/${name}.json`), 'utf8')),
    ...overrides,
  };
  const suite = readFileSync(join(folderOf(name), 'evals/test-cases.md'), 'utf8');
  const scripts = {};
  for (const section of suite
    .split(/^## Examples/m)[0]
    .split(/^## Case /m)
    .slice(1)) {
    const openings = [...section.matchAll(/\n\n> (.*)/g)].map((match) => match[1]);
    for (const [turn, cue] of openings.entries()) scripts[cue] = answers[section.split('\n')[0]][turn];
  }
  const [, wanted] = /^- should: (.*)/m.exec(suite) ?? [];
  if (wanted) scripts[wanted] = { tool: 'Agent', input: { subagent_type: name, description: 'A task', prompt: 'Go.' } };
  return scripts;
}

/** Has the scripted model play those steps. */
export function answersOf(name, overrides = {}) {
  const scripts = readScripts(name, overrides);
  return (request) => (request.schema ? undefined : play(scripts, request));
}
