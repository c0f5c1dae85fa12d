import { lstatSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import manifest from '../../package.json';
import { type FileContent, readFileContent } from '../formats/source.ts';
import { listFiles } from '../workspace/files.ts';
import { hash } from '../workspace/hash.ts';
import { AGENTS_FOLDER, PACK } from '../workspace/paths.ts';
import { FORMAT, readJson } from '../workspace/records.ts';
import { object, record, string } from '../workspace/shape.ts';
import { storePath } from '../workspace/store.ts';
import { fillTemplate } from '../workspace/templates.ts';
import { applySteps } from './apply.ts';
import { planSteps, type Step } from './plan.ts';

const RECEIPT = 'pack.json';
const RECEIPT_SHAPE = object<{ files: Record<string, string> }>({ files: record(string) });

/** What a package holds. Of its builds, only the running one is needed: it saves the workspace an install. */
function packFiles(): FileContent[] {
  const entries = [
    ...manifest.files.filter((entry) => !entry.startsWith('.build')),
    'package.json',
    'README.md',
    'LICENSE',
  ];
  const copies = entries
    .flatMap((entry) => (lstatSync(join(PACK, entry)).isDirectory() ? listFiles(PACK, entry) : [entry]))
    .map((path) => readFileContent(PACK, path));
  const build = listFiles(dirname(__dirname), basename(__dirname)).map((path) => ({
    ...readFileContent(dirname(__dirname), path),
    path: `.build/${path}`,
  }));
  return [
    ...copies,
    ...build,
    { path: '.gitignore', content: Buffer.from(fillTemplate('gitignore', {})) },
    { path: `${AGENTS_FOLDER}/.gitkeep`, content: Buffer.alloc(0) },
  ];
}

/** The steps that make `dir` a workspace, or bring the pack in one up to date. */
export function planPack(dir: string): Step[] {
  const earlier = Object.entries(readJson(storePath(dir, RECEIPT), RECEIPT_SHAPE)?.files ?? {});
  const installed = new Map(earlier.map(([path, digest]) => [join(dir, path), digest]));
  return planSteps(installed, [{ root: dir, files: packFiles() }]);
}

/** Gives the backups of the conflicts. */
export function installPack(dir: string, steps: Step[]): string[] {
  const files = steps.flatMap(({ file, content }) =>
    content === undefined ? [] : [[relative(dir, file), hash(content)]],
  );
  const records = {
    '.gitignore': '*\n',
    [RECEIPT]: JSON.stringify({ format: FORMAT, files: Object.fromEntries(files) }),
  };
  const writes = Object.entries(records).map(
    ([name, content]): Step => ({ action: 'update', file: storePath(dir, name), content }),
  );
  return applySteps([...steps, ...writes], { backups: storePath(dir, 'backups'), roots: [dir] });
}
