import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { LoadedAgent } from '../../agent/load.ts';
import { gainsRequest } from '../../dataset/alike/pasted.ts';
import { findCopies, indexInputs } from '../../dataset/seen/copies.ts';
import { isError } from '../../formats/finding.ts';
import { listImports, readHead } from '../../formats/instructions.ts';
import { parseSource, type Source } from '../../formats/source.ts';
import { lintSource } from '../../lint/source.ts';
import { encodeLike, toText } from '../../workspace/files.ts';
import { type Form, findForm } from '../../workspace/forms.ts';
import { type Finding, finding } from '../findings.ts';

export interface Edit {
  file: string;
  /** Empty to add `new` at the end. */
  old: string;
  new: string;
}

/** A candidate, or why there is none. */
export type Edited = { loaded: LoadedAgent } | { rejection: Finding };

/** A skill runs these when it loads. */
const SHELL_COMMANDS = /!`[^`]*`|^```!\n.*?^```/gms;

/** The text of each file that may be edited, by path. */
export function listProse({ files }: Source): Map<string, string> {
  const pages = files.filter(({ path }) => /\.(md|txt)$/.test(path) && !/(^|\/)scripts\//.test(path));
  return new Map(pages.map(({ path, content }) => [path, toText(content)]));
}

function applyEdit(texts: Map<string, string>, { file, old, new: replacement }: Edit): Finding | undefined {
  const text = texts.get(file);
  if (text === undefined) return finding('edit-other-file', { file });
  const parts = old ? text.split(old) : [`${text.trimEnd()}\n\n`, '\n'];
  if (parts.length !== 2) return finding('edit-does-not-apply', { file, old, times: parts.length - 1 });
  texts.set(file, parts.join(replacement));
}

/** Front matter holds the tools, hooks and model, and an `@path` pulls a file in. */
function listSettings({ definition, skills, files }: Source, { tunableKeys, isHostFile }: Form): string {
  if (isHostFile) {
    const text = files.map(({ content }) => toText(content)).join('');
    return JSON.stringify([readHead(text), listImports(text).map(({ path }) => path)]);
  }
  const fixed = Object.fromEntries(Object.entries(definition.data).filter(([key]) => !tunableKeys.includes(key)));
  return JSON.stringify(
    [{ ...definition, data: fixed }, ...skills.map(({ matter }) => matter)].map(({ data, body }) => [
      data,
      body.match(SHELL_COMMANDS),
    ]),
  );
}

function pastesRows(inputs: string[], before: Map<string, string>, after: Map<string, string>): boolean {
  const oldText = [...before.values()].join('\n');
  const newText = [...after.values()].join('\n');
  const index = indexInputs(inputs, []);
  const had = findCopies(index, oldText);
  return (
    [...findCopies(index, newText).keys()].some((input) => !had.has(input)) || gainsRequest(inputs, oldText, newText)
  );
}

/** Applies a proposal in memory. `inputs` are those of the rows and cases, which it must not copy. */
export function applyEdits(loaded: LoadedAgent, edits: Edit[], inputs: string[]): Edited {
  const judged = edits.find(({ file }) => loaded.judgeSources?.some(({ path }) => path === file));
  if (judged) return { rejection: finding('edit-judge-source', { file: judged.file }) };
  const before = listProse(loaded.source);
  const after = new Map(before);
  const fault = edits.map((edit) => applyEdit(after, edit)).find(Boolean);
  if (fault) return { rejection: fault };
  if ([...after].every(([path, text]) => before.get(path) === text)) return { rejection: finding('edit-empty', {}) };
  if (pastesRows(inputs, before, after)) return { rejection: finding('edit-pastes-rows', {}) };

  const files = loaded.source.files.map((file) => {
    const text = after.get(file.path);
    if (text === undefined || text === before.get(file.path)) return file;
    return { ...file, content: encodeLike(file.content, text) };
  });
  const { value: source } = parseSource(loaded.agent.dir, files);
  const form = findForm(loaded.brief);
  if (!source || listSettings(source, form) !== listSettings(loaded.source, form))
    return { rejection: finding('edit-not-prose', {}) };
  const known = lintSource(loaded).map(({ rule, message }) => rule + message);
  const error = lintSource({ ...loaded, source }).find(
    (found) => isError(found) && !known.includes(found.rule + found.message),
  );
  return error
    ? { rejection: finding('edit-fails-lint', { message: error.message }) }
    : { loaded: { ...loaded, source } };
}

export function diffProse(before: Source, after: Source): string {
  const earlier = listProse(before);
  return [...listProse(after)]
    .filter(([path, text]) => earlier.get(path) !== text)
    .map(([path, text]) =>
      createTwoFilesPatch(`a/${path}`, `b/${path}`, earlier.get(path) ?? '', text, undefined, undefined, {
        headerOptions: FILE_HEADERS_ONLY,
      }),
    )
    .join('');
}
