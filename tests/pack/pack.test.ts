import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import plugin from '../../.claude-plugin/plugin.json';
import { version } from '../../package.json';
import { createProgram } from '../../scripts/cli/program.ts';
import { parseFrontMatter } from '../../scripts/formats/front-matter.ts';
import { headingSlugs } from '../../scripts/formats/markdown.ts';
import { listFiles } from '../../scripts/workspace/files.ts';
import { ROOT } from '../support/pack.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const below = (...folders) => folders.flatMap((folder) => listFiles(ROOT, folder));
const PROSE = [
  'README.md',
  'CLAUDE.md',
  ...below('docs', 'templates', 'reference', '.claude/skills', '.claude/agents'),
].filter((path) => path.endsWith('.md') && !/examples\/.*\//.test(path));
const found = (paths, pattern) =>
  paths.flatMap((path) => [...read(path).matchAll(pattern)].map((match) => ({ path, match })));
const { commands } = createProgram(() => undefined);

test('CLAUDE.md, with what it imports, is within 4 KB', () => {
  expect(Buffer.byteLength(read('CLAUDE.md') + read('reference/rules.md'))).toBeLessThanOrEqual(4096);
});

test('the manual is within 17,600 words, as wc counts them', () => {
  const pages = below('docs').filter((path) => path.endsWith('.md'));
  expect(found(pages, /\S+/g).length).toBeLessThanOrEqual(17_600);
});

test('the model can invoke every skill but build and deliver', () => {
  const typed = below('.claude/skills')
    .map((path) => parseFrontMatter(path, read(path)).value.data)
    .filter((data) => data['disable-model-invocation']);
  expect(typed.map(({ name }) => name)).toEqual(['build', 'deliver']);
});

test("the plugin has the package's version, and a new workspace the clone's ignore rules", () => {
  expect([plugin.version, read('templates/gitignore')]).toEqual([version, read('.gitignore')]);
});

test('the prose names only commands and flags that exist', () => {
  const unknown = found(PROSE, /(?:`|^|\| |bin\/)agentspawn ([a-z]+)([^`#\n]*)(?=`| +#)/gm).filter(
    ({ match: [, name, rest] }) => {
      const flags = commands.find((command) => command.name() === name)?.options.map(({ long }) => long);
      return !flags || (rest.match(/--[\w-]+/g) ?? []).some((flag) => ![...flags, '--json'].includes(flag));
    },
  );
  expect(unknown.map(({ path, match }) => `${path}: ${match[0]}`)).toEqual([]);
});

test('the manual has every command and flag', () => {
  const manual = read('docs/commands.md');
  const words = commands.flatMap((command) => [
    command.name(),
    ...command.options.map(({ short, long }) => short ?? long),
  ]);
  expect(words.filter((word) => !new RegExp(`\`([^\`\n]* )?${word}\\b`).test(manual))).toEqual([]);
});

test("the prose names only the pack's files and headings that exist", () => {
  const named = found(PROSE, /`((?:templates|reference|tests|scripts(?=\/\w+\/))\/[\w./-]+)`/g).map(
    ({ path, match }) => [path, match[1]],
  );
  const linked = found(PROSE, /\]\((?!https?:)([^)#]*)#?([^)]*)\)/g).map(({ path, match: [, file, heading] }) => [
    path,
    file ? join(dirname(path), file) : path,
    heading,
  ]);
  const broken = [...named, ...linked].filter(
    ([, file, heading]) => !existsSync(join(ROOT, file)) || (heading && !headingSlugs(read(file)).includes(heading)),
  );
  expect(broken).toEqual([]);
});

/** Every import between two files of the source, with those of types and those that load later. */
const IMPORTS = found(
  below('scripts').filter((path) => path.endsWith('.ts')),
  /(?:from |import\(|^import )'(\.\.?\/[^']*\.ts)'/gm,
).map(({ path, match }) => ({ from: path, to: join(dirname(path), match[1]) }));
const folderOf = (file) => file.split('/')[1];

test('each folder of the source imports only from those above it in docs/architecture.md', () => {
  const rows = read('docs/architecture.md')
    .split('| Folder |')[1]
    .split('\n\n')[0]
    .split('\n')
    .map((row) => row.split('|')[1]);
  const layerOf = (file) => rows.findIndex((row) => row.includes(`\`${folderOf(file)}\``));
  const upward = IMPORTS.filter(
    ({ from, to }) => folderOf(from) !== folderOf(to) && !(layerOf(to) >= 0 && layerOf(to) < layerOf(from)),
  );
  expect(upward).toEqual([]);
});

test('index.ts is the only way from cli/ into the evaluation', () => {
  expect(IMPORTS.filter(({ from, to }) => folderOf(from) === 'cli' && ['evals', 'api'].includes(folderOf(to)))).toEqual(
    [],
  );
});

test('no file of the source imports itself by way of others, even for a type', () => {
  const cycles = [];
  const done = new Set();
  const visit = (file, trail) => {
    if (trail.includes(file)) return cycles.push([...trail.slice(trail.indexOf(file)), file].join(' > '));
    if (done.has(file)) return;
    for (const { to } of IMPORTS.filter(({ from }) => from === file)) visit(to, [...trail, file]);
    done.add(file);
  };
  for (const { from } of IMPORTS) visit(from, []);
  expect(cycles).toEqual([]);
});

test("code that the library can reach neither prints nor reads the process's folder or arguments", () => {
  const reached = new Set(['scripts/index.ts']);
  for (const file of reached) for (const { from, to } of IMPORTS) if (from === file) reached.add(to);
  reached.delete('scripts/workspace/invocation.ts');
  const uses = found([...reached], /\bconsole\.\w+\(|\bprocess\.(cwd|chdir|argv|stdin|stdout|stderr|exit|exitCode)\b/g);
  expect(uses.map(({ path, match }) => `${path}: ${match[0]}`)).toEqual([]);
});

test('an exported type name has one meaning', () => {
  const names = found(below('scripts'), /^export (?:interface|type|class) (\w+)/gm).map(({ match }) => match[1]);
  expect(names.filter((name, index) => names.indexOf(name) < index)).toEqual([]);
});
