// Brings along the files that an imported agent or skill reads from elsewhere, and points its text at the copies.
import { isUtf8 } from 'node:buffer';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, relative, resolve } from 'node:path';
import { listEntries } from '../workspace/files.ts';
import { claudeFolder, isInside, resolveFrom, shortPath } from '../workspace/paths.ts';
import { type CopiedFile, copyFile, listFolder } from './copy.ts';

const STEP = String.raw`[\p{L}\p{N}_.@-]*[\p{L}\p{N}_]`;
const STEPS = String.raw`(?:(?:${STEP}|\.\.?)/)*${STEP}`;
const VARIABLE = String.raw`\$\{?CLAUDE_(PLUGIN_ROOT|SKILL_DIR|PROJECT_DIR)\}?(\\?"?)`;
/** A path from one of Claude Code's variables, or a plain one. */
const PATH = new RegExp(String.raw`${VARIABLE}(?:/(${STEPS}))?|(?<![\p{L}\p{N}_./:@}$~-])((?:~/)?${STEPS})`, 'gu');
const SCRIPT = /\.([cm]?[jt]s|py|sh|rb)$/;

/** What stands for the copy's folder once it is installed. */
const MARKS: Record<'agent' | 'skill', string> = { agent: `\${AGENT_DIR}`, skill: `\${CLAUDE_SKILL_DIR}` };

export interface Surroundings {
  /** The plugin, or the folder that holds agents/ and skills/. Only its files come along. */
  root: string;
  isPlugin: boolean;
  /** Where each folder that is copied whole lies in the copy. */
  folders: Map<string, string>;
  kind: 'agent' | 'skill';
}

interface Mention {
  written: string;
  file: string;
  /** Whether it is surely a path, so that a missing file is worth a warning. */
  isCertain: boolean;
  /** Whether it is found from the file that names it, wherever the two are moved together. */
  isRelative: boolean;
}

class Collector {
  readonly warnings = new Set<string>();
  readonly files: CopiedFile[];
  private readonly around: Surroundings;

  constructor(files: CopiedFile[], around: Surroundings) {
    this.files = [...files];
    this.around = around;
  }

  private findFolder(file: string): string | undefined {
    return [...this.around.folders.keys()].find((dir) => isInside(dir, file));
  }

  private findProject(): string | undefined {
    const { root } = this.around;
    return basename(root) === '.claude' && root !== claudeFolder() ? dirname(root) : undefined;
  }

  private locate(from: string, [written = '', variable, , below = '', plain = '']: string[]): Mention | undefined {
    const { root, isPlugin } = this.around;
    const own = this.findFolder(from) ?? dirname(from);
    if (variable) {
      const base = { PLUGIN_ROOT: root, SKILL_DIR: own, PROJECT_DIR: this.findProject() }[variable];
      const isCertain = variable !== 'PROJECT_DIR';
      return base
        ? { written, file: resolve(base, below), isCertain, isRelative: variable === 'SKILL_DIR' }
        : undefined;
    }
    if (!extname(plain) && !/^(~|\.\.?|\.claude)\//.test(plain)) return undefined;
    const bases = [dirname(from), own, ...(isPlugin && plain.includes('/') ? [root] : []), this.findProject() ?? own];
    const base = bases.find((dir) => existsSync(resolveFrom(dir, plain)));
    const isRelative = !plain.startsWith('~') && (base === own || base === dirname(from));
    const isCertain = plain.startsWith('../') && from.endsWith('.md') && extname(plain) !== '';
    return { written, file: resolveFrom(base ?? own, plain), isCertain, isRelative };
  }

  /** A `.claude` folder also holds settings, logins and what an agent writes, and those stay where they are. */
  private mayCopy(file: string): boolean {
    const { root, isPlugin } = this.around;
    const path = relative(realpathSync(root), realpathSync(file));
    if (path === '' || path.split('/').some((step) => step.startsWith('.'))) return false;
    return isPlugin || /^(agents|skills|docs|scripts|hooks|references?|templates)\//.test(path);
  }

  private placeCopy(file: string): string {
    const folder = this.findFolder(file);
    if (folder) return join(this.around.folders.get(folder) ?? '', relative(folder, file));
    const path = relative(this.around.root, file);
    return /^(docs|scripts)(\/|$)/.test(path) ? path : `docs/${path}`;
  }

  private add(file: string): void {
    const below = statSync(file).isDirectory() ? listFolder(file) : [''];
    for (const from of below.map((path) => join(file, path))) {
      const path = this.placeCopy(from);
      const present = this.files.find((other) => other.path === path);
      if (!present) this.files.push(copyFile(from, path));
      else if (present.from !== from) this.warnings.add(`${shortPath(from)} was not copied, because ${path} is taken.`);
    }
  }

  /** Gives the path of the copy, if the text has to name that. */
  private follow(page: CopiedFile, { written, file, isCertain, isRelative }: Mention): string | undefined {
    const warn = (problem: string): undefined => void this.warnings.add(`${page.path} names ${written}, ${problem}`);
    if (!existsSync(file)) return isCertain ? warn('which was not found.') : undefined;
    const folder = this.findFolder(file);
    if (file === page.from || (folder && isRelative && folder === this.findFolder(page.from))) return undefined;
    if (!folder && !isCertain && statSync(file).isDirectory()) return undefined;
    if (!folder && !this.mayCopy(file))
      return warn("which was not copied. If trials need it, put it in the suite's fixture.");
    if (!folder) this.add(file);
    const path = this.placeCopy(file);
    if (page.path.endsWith('.md')) return path;
    const staysBeside = isRelative && relative(page.path, path) === relative(page.from, file);
    return staysBeside ? undefined : warn(`which is now ${path}. Only Markdown is rewritten, so change this yourself.`);
  }

  /** A script loads its neighbours by name, as in `import helper`. */
  private addNeighbours({ from }: CopiedFile, text: string): void {
    const words = new Set(text.match(/[\w-]+/g));
    for (const { name } of listEntries(dirname(from))) {
      const file = join(dirname(from), name);
      if (SCRIPT.test(name) && words.has(name.replace(SCRIPT, '')) && existsSync(file) && this.mayCopy(file))
        this.add(file);
    }
  }

  rewrite(page: CopiedFile): CopiedFile {
    const isScript = SCRIPT.test(page.path);
    if (!(isScript || page.path.endsWith('.md')) || !isUtf8(page.content)) return page;
    const text = page.content.toString();
    if (isScript && !this.findFolder(page.from)) this.addNeighbours(page, text);
    const rewritten = text.replace(PATH, (...match: string[]) => {
      const [written = '', variable, quote = ''] = match;
      const mention = this.locate(page.from, match);
      const path = mention && this.follow(page, mention);
      if (path === undefined) return written;
      const { kind } = this.around;
      // A skill is installed in one piece, and every host understands a relative path.
      if (kind === 'skill' && mention?.isRelative && !variable) return relative(dirname(page.path), path);
      return `${join(MARKS[kind], path)}${quote}`;
    });
    return { ...page, content: Buffer.from(rewritten) };
  }
}

export function withLinkedFiles(
  files: CopiedFile[],
  around: Surroundings,
): { files: CopiedFile[]; warnings: string[] } {
  const collector = new Collector(files, around);
  const rewritten: CopiedFile[] = [];
  // The list grows as pages name further files.
  for (const file of collector.files) rewritten.push(collector.rewrite(file));
  return { files: rewritten, warnings: [...collector.warnings] };
}
