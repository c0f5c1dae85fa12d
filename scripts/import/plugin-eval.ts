import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { readDocument } from '../formats/document.ts';
import { hasFrontMatter, parseFrontMatter } from '../formats/front-matter.ts';
import { listEntries } from '../workspace/files.ts';
import { type Fields, readData, toArray, toFields, valueOrSkip } from './data.ts';
import { translateGrader } from './plugin-graders.ts';
import { type ForeignTest, orSkipped, type Skipped, skip, translateAssertion } from './types.ts';

export const CASE_FILES = ['case.yaml', 'prompt.md'];

/** Without one of these, the prompt would ask about something that is not there. */
const SETUP_KEYS = ['scaffold_script', 'history_file', 'add_dirs'];
const SETTING_KEYS = ['append_system_prompt', 'env'];

/** The folders at or below `dir` that hold a case. */
export function findCaseFolders(dir: string, depth = 4): string[] {
  if (CASE_FILES.some((name) => existsSync(join(dir, name)))) return [dir];
  return (depth > 0 ? listEntries(dir) : [])
    .filter((entry) => entry.isDirectory() && !/^(\.|node_modules$|results$)/.test(entry.name))
    .flatMap(({ name }) => findCaseFolders(join(dir, name), depth - 1));
}

function readPage(file: string): Fields {
  const text = valueOrSkip(readDocument(file));
  if (!hasFrontMatter(text)) return { body: text };
  const { data, body } = valueOrSkip(parseFrontMatter(file, text, { ours: true }));
  return { ...data, body };
}

function readCase(dir: string, where: string): ForeignTest {
  const yamlFile = join(dir, 'case.yaml');
  const pageFile = join(dir, 'prompt.md');
  const yaml = existsSync(yamlFile) ? toFields(valueOrSkip(readData(yamlFile))) : {};
  const page = existsSync(pageFile) ? readPage(pageFile) : {};
  const keys = { ...yaml, ...toFields(yaml.context), ...toFields(yaml.execution), ...page };
  const isSet = (key: string): boolean => toArray(keys[key]).length > 0;
  const setup = SETUP_KEYS.find(isSet);
  if (setup) skip(`It needs its \`${setup}\`. Write this case by hand, with its files in the fixture.`);

  const listed = toArray(yaml.graders)
    .map(toFields)
    .map((grader, index) =>
      translateAssertion(`${where}, grader ${grader.name ?? index + 1}`, () => translateGrader(grader)),
    );
  const inFiles = listEntries(join(dir, 'graders')).map(({ name }) =>
    translateAssertion(`${where}, graders/${name}`, () => translateGrader(readPage(join(dir, 'graders', name)))),
  );
  const settings = SETTING_KEYS.filter(isSet).map((key) => ({
    where: `${where}, ${key}`,
    why: 'A case cannot set this, so its trials run without it.',
  }));
  return {
    where,
    name: String(keys.name ?? basename(dir)),
    prompt: String(page.body ?? '').trim() || String(keys.prompt ?? ''),
    files: {},
    assertions: [...listed, ...inFiles, ...settings],
  };
}

export function readPluginEval(root: string, folders: string[]): (ForeignTest | Skipped)[] {
  const name = (path: string): string => relative(dirname(root), path);
  const mocks = [...new Set([root, ...folders])].map((dir) => join(dir, 'mocks')).filter(existsSync);
  return [
    ...folders.map((dir) => orSkipped(name(dir), () => readCase(dir, name(dir)))),
    ...mocks.map((dir) => ({ where: name(dir), why: 'Mocks are not imported. Write them with `agentspawn mock`.' })),
  ];
}
