// A project's instruction file as the deliverable.
import { posix } from 'node:path';
import { INSTRUCTION_PATHS, listLoadedPaths, locateInstructions, readHead } from '../formats/instructions.ts';
import type { FileContent } from '../formats/source.ts';
import { encodeLike, toText } from '../workspace/files.ts';
import type { Host } from '../workspace/hosts.ts';
import type { Blueprint } from './blueprint.ts';

/** The author's own bytes, unless a comparison has left a section out. */
export function renderInstructions({ brief, source }: Blueprint, host: Host): FileContent[] {
  return source.files.map((file) => {
    const written = toText(file.content);
    const text = readHead(written) + source.definition.body;
    const content = text === written ? file.content : encodeLike(file.content, text);
    return { ...file, path: locateInstructions(brief, host), content };
  });
}

/** The other hosts' instruction files that the text sends the model to, as `@AGENTS.md` does. */
export function listCompanions({ brief, source }: Blueprint, host: Host): string[] {
  const own = [...listLoadedPaths(host), ...brief.hosts.map((other) => locateInstructions(brief, other))];
  const isOwn = (path: string): boolean => own.includes(path) || posix.dirname(path) !== '.';
  return INSTRUCTION_PATHS.filter((path) => !isOwn(path) && source.definition.body.includes(path));
}
