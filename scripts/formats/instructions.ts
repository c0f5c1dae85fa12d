// A project's instruction file: what each host calls it, and its text.
import type { Host } from '../workspace/hosts.ts';
import { matchLines } from './document.ts';
import type { FrontMatter } from './front-matter.ts';

/** The brief's `as-of` for a file that no commit holds. It is newer than every commit. */
export const UNCOMMITTED = 'uncommitted';

/** `names` are the places of the file itself, the usual one first. The host loads `extras` beside it, or instead. */
export const INSTRUCTION_FILES: Partial<Record<Host, { names: string[]; extras: string[] }>> = {
  claude: { names: ['CLAUDE.md', '.claude/CLAUDE.md'], extras: ['CLAUDE.local.md', '.claude/AGENTS.md'] },
  codex: { names: ['AGENTS.md'], extras: ['AGENTS.override.md'] },
  gemini: { names: ['GEMINI.md'], extras: [] },
};

export function listLoadedPaths(host: Host): string[] {
  return Object.values(INSTRUCTION_FILES[host] ?? {}).flat();
}

/** Those of every host, since one that misses its own file may fall back to another's. */
export const INSTRUCTION_PATHS: string[] = Object.values(INSTRUCTION_FILES).flatMap(Object.values).flat();

/** Below the project's root. `file` is the brief's. */
export function locateInstructions({ file }: { file?: string }, host: Host): string {
  const { names = [] } = INSTRUCTION_FILES[host] ?? {};
  return (names.find((name) => name === file) ?? names[0]) as string;
}

/** The front matter, which sets nothing here. It is kept apart only so that its last key is not read as a heading. */
export function readHead(text: string): string {
  return /^---[ \t]*\n(?:.*\n)*?---[ \t]*\n/.exec(text)?.[0] ?? '';
}

export function parseInstructions(file: string, text: string): FrontMatter {
  const head = readHead(text);
  const bodyLine = head.split('\n').length;
  return { file, data: {}, placeOf: () => ({ file, line: 1 }), body: text.slice(head.length), bodyLine };
}

/** The `@path` mentions, with which a host pulls in other files. */
export function listImports(text: string): { path: string; line: number }[] {
  return matchLines(text, /(?<!\S)@([\w.~/-]*[./][\w./-]*\w)/g).map(({ match, line }) => ({
    path: match[1] as string,
    line,
  }));
}
