import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { hasManifest } from '../audit/plugin.ts';
import type { Mocks } from '../formats/mocks.ts';
import { listEntries } from '../workspace/files.ts';
import { foldersUpFrom, isInside } from '../workspace/paths.ts';
import { PLUGIN_MANIFEST } from '../workspace/plugin.ts';
import { readObject } from '../workspace/records.ts';
import { listUnknownKeys, readData, readPage, toArray, toFields, valueOrSkip } from './data.ts';
import { translateGrader } from './plugin-graders.ts';
import { readPluginMocks } from './plugin-mocks.ts';
import { type ForeignSuite, type ForeignTest, orSkipped, skip } from './types.ts';

export const CASE_FILES = ['case.yaml', 'prompt.md'];

/** Without one of these, the prompt would ask about something that is not there. */
const SETUP_KEYS = ['scaffold_script', 'history_file', 'add_dirs'];
/** Those that are translated, only describe the case, or are the brief's and the suite's to set. */
const KNOWN_KEYS =
  `allowed_tools body context description execution expected_outcome graders max_turns model name plugins
  prompt runs schema_version tags timeout_seconds`.split(/\s+/);

/** The folders at or below `dir` that hold a case. */
export function findCaseFolders(dir: string, depth = 4): string[] {
  if (CASE_FILES.some((name) => existsSync(join(dir, name)))) return [dir];
  return (depth > 0 ? listEntries(dir) : [])
    .filter((entry) => entry.isDirectory() && !/^(\.|node_modules$|results$)/.test(entry.name))
    .flatMap(({ name }) => findCaseFolders(join(dir, name), depth - 1));
}

function readCase(dir: string, where: string, plugin: string): ForeignTest {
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
    .map((grader, index) => translateGrader(`${where}, grader ${grader.name ?? index + 1}`, () => grader, plugin));
  const inFiles = listEntries(join(dir, 'graders')).map(({ name }) =>
    translateGrader(`${where}, graders/${name}`, () => readPage(join(dir, 'graders', name)), plugin),
  );
  const settings = listUnknownKeys(keys, [...KNOWN_KEYS, ...SETUP_KEYS], where);
  return {
    where,
    name: String(keys.name ?? basename(dir)),
    prompt: String(page.body ?? '').trim() || String(keys.prompt ?? ''),
    files: {},
    tags: toArray(keys.tags).map(String),
    assertions: [...listed, ...inFiles, ...settings],
  };
}

/** Of two replies for one tool, the later layer's counts. */
function layMocks(layers: Mocks[]): Mocks {
  const laid: Mocks = {};
  for (const [server, { tools }] of layers.flatMap((layer) => Object.entries(layer))) {
    const kept = (laid[server]?.tools ?? []).filter(({ name }) => tools.every((tool) => tool.name !== name));
    laid[server] = { tools: [...kept, ...tools] };
  }
  return laid;
}

export function readPluginEval(root: string, folders: string[]): ForeignSuite {
  const name = (path: string): string => relative(dirname(root), path);
  const home = foldersUpFrom(root).find(hasManifest);
  const plugin = home ? String(readObject(join(home, PLUGIN_MANIFEST)).name) : 'plugin';
  // The mocks of every folder above a case apply to it, also when the case is imported alone.
  const listLayers = (dir: string): string[] =>
    foldersUpFrom(dir)
      .filter((folder) => (home && folder !== home && isInside(home, folder)) || isInside(root, folder))
      .reverse();
  const dirs = [...new Set([root, ...folders].flatMap(listLayers))];
  const layers = new Map(dirs.map((dir) => [dir, readPluginMocks(dir, name)]));
  const lay = (chosen: string[]): Mocks => layMocks(chosen.map((dir) => layers.get(dir)?.mocks ?? {}));
  const shared = dirs.filter((dir) => !folders.includes(dir) && folders.every((folder) => isInside(dir, folder)));
  const tests = folders.map((dir) =>
    orSkipped(name(dir), () => ({
      ...readCase(dir, name(dir), plugin),
      mocks: lay(listLayers(dir).filter((layer) => !shared.includes(layer))),
    })),
  );
  const skipped = [...layers.values()].flatMap((layer) => layer.skipped);
  return { format: 'plugin-eval', tests: [...tests, ...skipped], mocks: lay(shared) };
}
