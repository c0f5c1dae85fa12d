// A tool that depends on the project can bring in a later release of it, from which an agent could copy the fix.
import { posix } from 'node:path';
import type { SetupSpec } from '../../evals/run/executor.ts';
import type { BlobStore } from '../../evals/store/blobs.ts';
import type { Checkout } from '../../evals/types.ts';
import { readGit } from '../../formats/git.ts';
import { LOCKFILE } from '../../formats/project-files.ts';
import { readText, toText } from '../../workspace/files.ts';
import { parseObject } from '../../workspace/records.ts';
import { COMMIT_DATE, type SetupFailure } from './command.ts';

const NPM_PACKAGE = /\/node_modules\/(@[^/]+\/)?[^/]+\/package\.json$/;
const PYTHON_PACKAGE = /\/([^/-]+)-([^/-]+)\.dist-info\/METADATA$/;
const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|setup\.(py|cfg))$/;
const NOT_THE_PROJECT = /(^|\/)_*(node_modules|vendor|tests?|fixtures?|examples?)_*\//;
const PINS = /^(requirements|constraints).*\.txt$/;

export interface PackageRelease {
  /** A Python name is normalized and starts with `python:`, so that it never matches one of npm's. */
  name: string;
  /** Empty where a manifest leaves it to the build. */
  version: string;
}

const namePython = (name: string): string => `python:${name.toLowerCase().replace(/[-_.]+/g, '-')}`;

function parseNpmManifest(text = ''): PackageRelease[] {
  const { name, version = '', private: isPrivate } = parseObject(text) ?? {};
  return typeof name === 'string' && !isPrivate ? [{ name, version: String(version) }] : [];
}

function parsePythonManifest(text: string): PackageRelease[] {
  const own = /^\[(?:project|tool\.poetry|metadata)\]([\s\S]*?)(?=^\[|(?![\s\S]))|\bsetup\(([\s\S]*)/m.exec(text);
  const [, table, call = ''] = own ?? [];
  const read = (key: string, value: string): string | undefined =>
    new RegExp(table ? `^${key} *= *["']?(${value})` : `\\b${key} *= *["'](${value})`, 'm').exec(table ?? call)?.[1];
  const name = read('name', '[\\w.-]+');
  return name ? [{ name: namePython(name), version: read('version', '\\d[\\w.-]*') ?? '' }] : [];
}

/** The release that `file` describes, if any. pip marks what it installed from a folder, editable or not. */
export function readInstalledRelease(file: string): PackageRelease[] {
  if (NPM_PACKAGE.test(file)) return parseNpmManifest(readText(file));
  const [, name, version = ''] = PYTHON_PACKAGE.exec(file) ?? [];
  if (!name || readText(posix.join(file, '../direct_url.json'))?.includes('"dir_info"')) return [];
  return [{ name: namePython(name), version }];
}

/** For npm's and Python's versions alike: by the numbers, and then a pre-release, the release, a post-release. */
function isLater(version: string, other: string): boolean {
  const toKey = (text: string): string => {
    const [, numbers = '', suffix = ''] = /^v?(\d+(?:\.\d+)*)[.-]?([^+]*)/.exec(text) ?? [];
    const stage = suffix.startsWith('dev') ? 0 : suffix.startsWith('post') ? 3 : suffix ? 1 : 2;
    return [...`${numbers}.0.0.0`.split('.').slice(0, 4), stage, suffix].join('.');
  };
  return toKey(version).localeCompare(toKey(other), 'en', { numeric: true }) > 0;
}

/** Only a command that names the variable gets it, since its output then serves no other date. */
export function readCommitDate({ command }: SetupSpec, repository?: Checkout): string | undefined {
  if (!repository || !command.includes(COMMIT_DATE)) return undefined;
  const line = readGit(repository.dir, ['rev-list', '-1', '--timestamp', repository.commit, '--']);
  return new Date(1000 * Number.parseInt(String(line), 10)).toISOString();
}

/** A release that the start's own lockfile names was out by then. */
function isPinned({ name, version }: PackageRelease, lockfiles: string[]): boolean {
  const loosen = (text: string): string => text.replace(/^python:/, '').replace(/\W/g, '[\\W_]');
  const pin = new RegExp(`(?<![\\w-])${loosen(name)}(\\W+|(@.*)?\\W+version\\W+)${loosen(version)}(?![\\w.])`, 'i');
  return lockfiles.some((text) => pin.test(text));
}

export function findLaterRelease(
  { command, tree }: SetupSpec,
  installed: PackageRelease[],
  blobs: BlobStore,
): SetupFailure | undefined {
  if (installed.length === 0) return undefined;
  const readAll = (isWanted: (path: string) => boolean): [string, string][] =>
    Object.entries(tree).flatMap(([path, entry]) =>
      entry.kind !== 'folder' && isWanted(path) ? [[path, toText(blobs.read(entry))]] : [],
    );
  const own = readAll((path) => MANIFEST.test(path) && !NOT_THE_PROJECT.test(path)).flatMap(([path, text]) =>
    path.endsWith('.json') ? parseNpmManifest(text) : parsePythonManifest(text),
  );
  const mayBeLater = (release: PackageRelease): boolean => {
    const versions = own.filter(({ name }) => name === release.name).map(({ version }) => version);
    // With no version, or a placeholder such as 0.0.0-development, only the date shows that a release is earlier.
    const known = versions.filter((version) => isLater(version, '0.0.0'));
    if (known.length === 0) return versions.length > 0 && !command.includes(COMMIT_DATE);
    return known.every((version) => isLater(release.version, version));
  };
  const readLockfiles = (): string[] =>
    readAll((path) => [LOCKFILE, PINS].some((kind) => kind.test(posix.basename(path)))).map(([, text]) => text);
  const later = installed.find((release) => mayBeLater(release) && !isPinned(release, readLockfiles()));
  if (!later) return undefined;
  return {
    summary: `The set-up \`${command}\` installed ${later.name.replace('python:', '')} ${later.version}, a release of the project itself that may hold later fixes.`,
    output: '',
    fix: `Install from a lockfile, or as of the commit: \`npm install --before "$${COMMIT_DATE}"\`, or \`uv pip install --exclude-newer "$${COMMIT_DATE}"\`.`,
  };
}
