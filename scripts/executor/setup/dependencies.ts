// What a start's lockfiles and manifests say about its set-up.
import { posix } from 'node:path';
import type { SetupSpec } from '../../evals/run/executor.ts';
import type { BlobStore } from '../../evals/store/blobs.ts';
import { LOCKFILE } from '../../formats/project-files.ts';
import { toText } from '../../workspace/files.ts';
import { hashValue } from '../../workspace/hash.ts';
import { parseObject } from '../../workspace/records.ts';

const SETTINGS = /^(\.(npmrc|yarnrc(\.yml)?|nvmrc|tool-versions|(node|python)-version)|uv\.toml|pnpm-workspace\.yaml)$/;
const MANIFESTS = ['package.json', 'binding.gyp', 'pyproject.toml', 'setup.py', 'setup.cfg', 'Pipfile'];

const NPM_LOCKFILES = ['package-lock.json', 'npm-shrinkwrap.json'];
const NPM_INSTALL = /^npm (ci|clean-install|i|install)( --?[\w=,-]+)*$/;
const INSTALL_SCRIPT = /^((pre|post)?(install|prepare)|prepublish|dependencies)$/;
/** The keys of a package.json that decide what npm installs. */
const INSTALL_KEY = /dependencies|^(name|overrides|workspaces|engines|devEngines|packageManager|os|cpu|libc)$/i;

const PYTHON_STEPS = [
  /^(\S*python[\d.]* -m (venv|virtualenv)|virtualenv|uv venv|\. \S+activate)( |$)/,
  /^(\S*pip[\d.]*|\S*python[\d.]* -m pip|uv pip) install /,
  /^(uv sync|poetry install)( |$)/,
];
/** The project as an argument of pip's, with no `-e` before it. */
const COPIES_PROJECT = /(?<! -e| --editable| -r| -c| --python) ['"]?\.(?=$|[\s/['"])|--no-editable/;

/** Whether the command only makes a virtual environment that imports the project's modules from where they lie. */
export function isEditableInstall({ command }: SetupSpec): boolean {
  const isStep = (step: string): boolean => PYTHON_STEPS.some((pattern) => pattern.test(step));
  return command
    .split('&&')
    .map((step) => step.trim())
    .every((step) => isStep(step) && !COPIES_PROJECT.test(step) && !/[;|&`$\n]/.test(step));
}

function readJson({ tree }: SetupSpec, path: string, blobs: BlobStore): Record<string, unknown> | undefined {
  const entry = tree[path];
  return entry && parseObject(toText(blobs.read(entry)));
}

/** Whether npm alone reads the project's package.json: the command only installs, and starts no script of the project's. */
function isPlainInstall(setup: SetupSpec, blobs: BlobStore): boolean {
  if (!NPM_INSTALL.test(setup.command.trim()) || setup.tree['binding.gyp']) return false;
  const { scripts } = readJson(setup, 'package.json', blobs) ?? {};
  return !Object.keys(Object(scripts)).some((name) => INSTALL_SCRIPT.test(name));
}

/** Whether the lockfile shows that a set-up reads no other file than those in its key. */
export function readsNoSource(setup: SetupSpec, blobs: BlobStore): boolean {
  const { packages } = readJson(setup, 'package-lock.json', blobs) ?? {};
  if (!packages || !isPlainInstall(setup, blobs) || !setup.command.includes(' ci')) return false;
  return Object.values(packages)
    .map((item) => Object(item))
    .every(
      ({ link, resolved = '', hasInstallScript, optional }) =>
        !link && !String(resolved).startsWith('file:') && (optional || !hasInstallScript),
    );
}

/** For a plain install, a hash of npm's own files without the project's version, scripts and the like. */
export function hashNpmFiles(setup: SetupSpec, blobs: BlobStore): Record<string, string> {
  if (!isPlainInstall(setup, blobs)) return {};
  const reduce = (manifest: unknown): unknown =>
    Object.entries(Object(manifest)).filter(([key]) => INSTALL_KEY.test(key));
  const hashes = ['package.json', ...NPM_LOCKFILES].flatMap((path) => {
    const json = readJson(setup, path, blobs);
    if (!json) return [];
    const { '': root, ...packages } = Object(json.packages);
    const relevant = path === 'package.json' ? reduce(json) : [{ ...json, version: null, packages }, reduce(root)];
    return [[path, hashValue(relevant)]];
  });
  return Object.fromEntries(hashes);
}

/**
 * The files whose content belongs in the cache's key, and those that count by being there. Reads are traced as well,
 * but a trace cannot show a file that the set-up looked for and did not find.
 */
export function listKeyFiles(setup: SetupSpec, blobs: BlobStore): { compared: string[]; present: string[] } {
  const paths = Object.keys(setup.tree).sort();
  const named = (pattern: RegExp): string[] => paths.filter((path) => pattern.test(posix.basename(path)));
  const lockfiles = named(LOCKFILE);
  const manifests = MANIFESTS.filter((path) => setup.tree[path]);
  const words = (setup.command.match(/[\w./@-]+/g) ?? []).map((word) => posix.normalize(word).replace(/\/$/, ''));
  const needsManifests = lockfiles.length === 0 || isPlainInstall(setup, blobs);
  return {
    compared: [...lockfiles, ...named(SETTINGS), ...(needsManifests ? manifests : [])],
    present: [...manifests, ...words.filter((word) => paths.some((path) => `${path}/`.startsWith(`${word}/`)))],
  };
}

/** The programs whose versions decide what a set-up builds. */
export function listRuntimes({ command, tree }: SetupSpec): string[] {
  const hasPythonManifest = MANIFESTS.slice(2).some((path) => tree[path]);
  const usesPython = hasPythonManifest || /python|pip|\buv\b|poetry/.test(command);
  return [...new Set(['node', ...(usesPython ? ['python3'] : []), ...(command.match(/\bpython[\d.]*/g) ?? [])])];
}
