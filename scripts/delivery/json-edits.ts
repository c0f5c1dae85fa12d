// Changes single values in JSON files of the user's. The rest keeps its text, order, indent and line ends.
import { readFileSync } from 'node:fs';
import { applyEdits, type JSONPath, modify } from 'jsonc-parser';
import { encodeLike, ifPresent, toText } from '../workspace/files.ts';
import { resolveWritePath } from '../workspace/paths.ts';
import type { Step } from './plan.ts';

export interface JsonEdit {
  file: string;
  /** Empty for the whole of a new file. The index -1 is the end of a list. */
  path: JSONPath;
  /** Absent to remove the key. */
  value?: unknown;
  why?: string;
}

function planFile(file: string, edits: JsonEdit[]): Step {
  const bytes = ifPresent(() => readFileSync(file));
  const before = bytes ? toText(bytes) : '\n';
  const [indent = '  '] = /^[ \t]+(?=")/m.exec(before) ?? [];
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length, insertFinalNewline: true };
  const text = edits.reduce(
    (done, { path, value }) => applyEdits(done, modify(done, path, value, { formattingOptions })),
    before,
  );
  const why = edits.flatMap((edit) => edit.why ?? []).join(', ');
  // A link is followed, so that it stays one.
  return bytes
    ? { action: 'update', file: resolveWritePath(file), content: encodeLike(bytes, text), why }
    : { action: 'create', file, content: text, why };
}

/** One step for each file. */
export function planJsonEdits(edits: JsonEdit[]): Step[] {
  return [...new Set(edits.map(({ file }) => file))].map((file) =>
    planFile(
      file,
      edits.filter((edit) => edit.file === file),
    ),
  );
}
