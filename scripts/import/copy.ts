import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type FrontMatter, parseFrontMatter, withFrontMatter } from '../formats/front-matter.ts';
import { type FileContent, readFileContent } from '../formats/source.ts';
import { toList } from '../formats/tools.ts';
import type { Import } from '../workspace/evidence.ts';
import { Failure } from '../workspace/failure.ts';
import { isLitter, toText } from '../workspace/files.ts';
import type { Kind } from '../workspace/forms.ts';
import type { ForeignSuite } from './types.ts';

const MAX_FOLDER_BYTES = 20 * 1024 * 1024;

export const UNREADABLE =
  'Its front matter cannot be read, so it cannot be run until that is fixed. `agentspawn audit` says how.';

export interface CopiedFile extends FileContent {
  /** The file that it is a copy of. */
  from: string;
}

/** An existing agent, skill or instruction file, as it would lie in the workspace. */
export interface Copy {
  kind: Kind;
  name: string;
  /** The original's main file. */
  file: string;
  files: CopiedFile[];
  /** The original skills, each with the paths of the files that its copy takes the place of. */
  skills: { dir: string; paths: string[] }[];
  /** What the scaffolded brief takes from the original. */
  brief: { tools: string[]; skills?: string[]; model?: string; keys?: Record<string, unknown> };
  /** The keys that the scaffolded suite takes. */
  suite?: Record<string, unknown>;
  /** Of an instruction file, whose text may be an earlier one than the original has now. */
  version?: Pick<Import, 'asOf' | 'newerHash'> & { hash: string };
  /** The tests that came with it. */
  tests?: ForeignSuite;
  warnings: string[];
}

/** The file stays as it was, byte for byte, unless one of these keys has to change. */
export function withKeys(file: CopiedFile, keys: Record<string, unknown>): CopiedFile {
  const matter = parseMatter(file);
  const isSame = Object.entries(keys).every(
    ([key, value]) => String(toList(matter?.data[key])) === String(toList(value)),
  );
  if (!matter || isSame) return file;
  return { ...file, content: Buffer.from(withFrontMatter({ ...matter.data, ...keys }, matter.body)) };
}

export function parseMatter({ from, content }: CopiedFile): FrontMatter | undefined {
  return parseFrontMatter(from, toText(content)).value;
}

export function copyFile(from: string, path: string): CopiedFile {
  return { ...readFileContent(from, ''), path, from };
}

/** A link is copied as the file that it leads to. */
export function listFolder(dir: string): string[] {
  const paths = readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((path) => !path.split(/[/\\]/).some((step) => isLitter(step) || step === '.git' || step === 'node_modules'))
    .filter((path) => statSync(join(dir, path), { throwIfNoEntry: false })?.isFile());
  if (paths.reduce((bytes, path) => bytes + statSync(join(dir, path)).size, 0) > MAX_FOLDER_BYTES)
    throw new Failure('usage', `${dir} is over the limit of 20 MB. Move its large files out, and import again.`);
  return paths.sort();
}
