import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listFiles } from '../../scripts/workspace/files.ts';
import { ROOT } from '../support/pack.ts';

const BUDGET = 14_000;
/** On these files @anthropic-ai/tokenizer 0.0.4 gives about 3.7. Newer models need more tokens, hence the margin. */
const CHARACTERS_PER_TOKEN = 3;
const KINDS = ['table', 'documents', 'repository', 'judged-replies', 'no-past-work'].map(
  (kind) => `reference/${kind}.md`,
);
const PHASES = ['classify', 'interview', 'research', 'design', 'build', 'validate', 'deliver'];
/** What `agentspawn new` puts in the agent's folder, which the model reads to fill it in. */
const FORMS = ['templates/design-brief.md', 'templates/test-cases.md', ...listFiles(ROOT, 'templates/notes')];
const START = ['CLAUDE.md', ...PHASES.map((phase) => `.claude/skills/${phase}/SKILL.md`), ...FORMS];

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const sentencesOf = (path) => read(path).split(/\n|(?<=\.) /);
const pathsIn = (sentence) => sentence.match(/(?:reference|templates|\.claude\/agents)\/[\w./-]*\w/g) ?? [];
const filesAt = (path) => (statSync(join(ROOT, path)).isDirectory() ? listFiles(ROOT, path) : [path]);

/** Follows every path that a page names, except in a sentence with "only if" and in the rows of the other kinds. */
function listReading(kind) {
  const isOtherRow = (sentence) =>
    sentence.startsWith('|') && KINDS.some((page) => page !== kind && sentence.endsWith(`| \`${page}\` |`));
  const reading = new Set(START);
  for (const page of reading) {
    const sentences = sentencesOf(page).filter((sentence) => !sentence.includes('only if') && !isOtherRow(sentence));
    for (const file of sentences.flatMap(pathsIn).flatMap(filesAt)) reading.add(file);
  }
  return [...reading];
}

test.for(KINDS)('a first build with %s reads at most 14,000 tokens', (kind) => {
  const characters = listReading(kind).map(read).join('').length;
  expect(Math.ceil(characters / CHARACTERS_PER_TOKEN)).toBeLessThanOrEqual(BUDGET);
});

test.for(KINDS)("a first build with %s reads that page and a worked example, and no other kind's page", (kind) => {
  const reading = listReading(kind);
  expect(reading.filter((page) => KINDS.includes(page))).toEqual([kind]);
  expect(reading).toContainEqual(expect.stringMatching(/^reference\/examples\/.*\/design-brief\.md$/));
});

test('a skill leads to every page of the reference', () => {
  const reached = new Set(['CLAUDE.md', ...listFiles(ROOT, '.claude/skills')]);
  for (const page of reached) for (const file of pathsIn(read(page)).flatMap(filesAt)) reached.add(file);
  const pages = listFiles(ROOT, 'reference').filter((path) => !path.startsWith('reference/examples/'));
  expect(pages.filter((page) => !reached.has(page))).toEqual([]);
});
