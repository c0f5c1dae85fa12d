import { lstatSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, readSourceForm, sourceFiles } from '../workspace/agent.ts';
import { ifPresent, toText } from '../workspace/files.ts';
import { FORMS, type Form, SOURCE_FORMS } from '../workspace/forms.ts';
import { MAX_PAGE_BYTES, readDocument } from './document.ts';
import { error, type FileFinding, type Loaded } from './finding.ts';
import { type FrontMatter, parseFrontMatter } from './front-matter.ts';
import { parseInstructions } from './instructions.ts';

export interface FileContent {
  path: string;
  content: Buffer;
  executable?: boolean;
}

export interface Skill {
  name: string;
  matter: FrontMatter;
}

/** An agent as its author wrote it. */
export interface Source {
  definition: FrontMatter;
  skills: Skill[];
  /** Every file of the source, the definition and the skills' pages included. */
  files: FileContent[];
}

export const SKILL_PAGE = /^skills\/([^/]+)\/SKILL\.md$/;

const MB = 1024 * 1024;
export const PAGE_LIMIT_BYTES = 10 * MB;
export const PAGE_FIX = `Split it into pages of up to ${PAGE_LIMIT_BYTES / MB} MB, or give it another ending, such as .txt.`;
/** The whole source is held in memory. */
const MAX_SOURCE_BYTES = 200 * MB;

export function readFileContent(root: string, path: string): FileContent {
  const file = join(root, path);
  return { path, content: readFileSync(file), executable: (statSync(file).mode & 0o100) > 0 };
}

function parsePage({ isHostFile }: Pick<Form, 'isHostFile'>, file: string, text: string): Loaded<FrontMatter> {
  return isHostFile ? { value: parseInstructions(file, text), findings: [] } : parseFrontMatter(file, text);
}

/** The main file tells what kind of source this is. */
export function findSourceForm(files: Pick<FileContent, 'path'>[]): Form {
  return SOURCE_FORMS.find(({ definition }) => files.some(({ path }) => path === definition)) ?? FORMS.subagent;
}

function assembleSource(
  form: Pick<Form, 'definition' | 'folders'>,
  files: FileContent[],
  load: (path: string) => Loaded<FrontMatter>,
): Loaded<Source> {
  const findings: FileFinding[] = [];
  const read = (path: string): FrontMatter | undefined => {
    const loaded = load(path);
    findings.push(...loaded.findings);
    return loaded.value;
  };
  const definition = read(form.definition);
  const skills = files.flatMap(({ path }) => {
    const [, name] = SKILL_PAGE.exec(path) ?? [];
    const matter = name && form.folders && read(path);
    return matter ? [{ name, matter }] : [];
  });
  return { value: definition && { definition, skills, files }, findings };
}

/** Goes by size alone, so that a video is refused without being read. */
function findOversizedFiles(files: string[]): FileFinding[] {
  const sized = files.map((file) => ({ file, size: statSync(file).size })).sort((a, b) => b.size - a.size);
  const refuse = ({ file }: { file: string }, message: string): FileFinding =>
    error({ file, line: 1 }, 'too-large', message);
  const longPage = `This page is too large to read. ${PAGE_FIX}`;
  const largest = `The agent's own files are over the limit of ${MAX_SOURCE_BYTES / MB} MB, and this is the largest. Move it out of the agent's folder.`;
  if (sized.reduce((sum, { size }) => sum + size, 0) > MAX_SOURCE_BYTES)
    return sized.slice(0, 1).map((item) => refuse(item, largest));
  return sized
    .filter(({ file, size }) => file.endsWith('.md') && size > MAX_PAGE_BYTES)
    .map((item) => refuse(item, longPage));
}

export function readSource(agent: Agent): Loaded<Source> {
  const isLink = (path: string): boolean =>
    Boolean(ifPresent(() => lstatSync(join(agent.dir, path)))?.isSymbolicLink());
  const paths = sourceFiles(agent);
  const form = readSourceForm(agent);
  const links = [...(form.folders ?? []), ...paths].filter(isLink);
  if (links.length > 0) {
    const message = 'A link could change without the agent changing. Put a copy of its target here.';
    return { findings: links.map((path) => error({ file: join(agent.dir, path), line: 1 }, 'link', message)) };
  }
  const oversized = findOversizedFiles(paths.map((path) => join(agent.dir, path)));
  if (oversized.length > 0) return { findings: oversized };

  const files = paths.map((path) => readFileContent(agent.dir, path));
  const fix = `Write it once the user has typed /build ${agent.name}.`;
  return assembleSource(form, files, (path) => {
    const file = join(agent.dir, path);
    const { value: text, findings } = readDocument(file, fix);
    return text === undefined ? { findings } : parsePage(form, file, text);
  });
}

/** A source that is not on disk, such as an earlier revision. `dir` names its place in messages. */
export function parseSource(dir: string, files: FileContent[]): Loaded<Source> {
  const form = findSourceForm(files);
  return assembleSource(form, files, (path) =>
    parsePage(form, join(dir, path), toText(files.find((file) => file.path === path)?.content ?? Buffer.alloc(0))),
  );
}
