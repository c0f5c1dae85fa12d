// No host's reading tool opens a DOCX, or decodes an e-mail. So each gets a text copy, which the agent's pages then name.
import { basename } from 'node:path';
import { inspectFile, needsConversion, toReadable } from '../documents/read.ts';
import type { FrontMatter } from '../formats/front-matter.ts';
import type { FileContent, Source } from '../formats/source.ts';
import { toText } from '../workspace/files.ts';
import { literalRegex } from '../workspace/text.ts';
import { type Blueprint, textFile } from './blueprint.ts';

/** What is there for the model to read. Scripts and assets are there to be used as they are. */
export function listDocs({ files }: Source): FileContent[] {
  return files.filter(({ path }) => /^(docs|(skills\/[^/]+\/)?references)\/(.*\/)?(?!\.|~\$)[^/]+$/.test(path));
}

/** Nothing for a file that needs no copy, or that is unreadable, which lint reports. */
export function copyReadable({ path, content: bytes }: FileContent): FileContent | undefined {
  if (!needsConversion(path, bytes) || inspectFile(path, bytes).problem) return undefined;
  const { name, content } = toReadable(path, bytes);
  return { path: name === path ? `${path}.txt` : name, content };
}

/** Matches the file's name where it is not a part of another's, or of the path to a project's file of that name. */
function redirect(line: string, original: string, ending: string): string {
  const name = basename(original);
  const spellings = [name, encodeURI(name)];
  if (!spellings.some((spelling) => line.includes(spelling))) return line;
  const names = spellings.map(literalRegex).join('|');
  const mention = new RegExp(
    `(?<![\\p{L}\\p{N}_./-])((?:[^\\s/\`'"(\\[<*]*/)*)(?:${names})(?!\\.?[\\p{L}\\p{N}_-])`,
    'gu',
  );
  return line.replace(mention, (whole, folder: string) => {
    const below = folder.replace(/^(\$\{(AGENT|CLAUDE_SKILL)_DIR\}\/|(\.\.?\/)+)/, '');
    return `/${original}`.endsWith(`/${below}${name}`) ? whole + ending : whole;
  });
}

/** The originals stay beside their copies, and a line that runs one of the agent's scripts goes on naming them. */
export function addReadableDocs(blueprint: Blueprint): Blueprint {
  const { source } = blueprint;
  const copies = listDocs(source).flatMap((file) => {
    const copy = copyReadable(file);
    return copy && !source.files.some(({ path }) => path === copy.path) ? [{ original: file.path, copy }] : [];
  });
  if (copies.length === 0) return blueprint;

  const redirectLine = (line: string): string =>
    /\bscripts\//.test(line)
      ? line
      : copies.reduce((text, { original, copy }) => redirect(text, original, copy.path.slice(original.length)), line);
  const redirectText = (text: string): string => text.replace(/.+/g, redirectLine);
  const redirectBody = (matter: FrontMatter): FrontMatter => ({ ...matter, body: redirectText(matter.body) });
  const redirectPage = (file: FileContent): FileContent => {
    if (!file.path.endsWith('.md')) return file;
    const text = toText(file.content);
    const redirected = redirectText(text);
    return redirected === text ? file : textFile(file.path, redirected);
  };
  return {
    ...blueprint,
    source: {
      definition: redirectBody(source.definition),
      skills: source.skills.map((skill) => ({ ...skill, matter: redirectBody(skill.matter) })),
      files: [...source.files.map(redirectPage), ...copies.map(({ copy }) => copy)],
    },
  };
}
