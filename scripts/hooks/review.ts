// Only the user marks replies, and only the user sees the exam's rows while doing so.
import { basename } from 'node:path';
import { resolveFrom, resolveWritePath } from '../workspace/paths.ts';
import { listExports } from '../workspace/review-exports.ts';
import { describeCall, splitWords } from './call-text.ts';
import { ownCommandIn } from './own-command.ts';
import type { HookDecision, HookEvent } from './protocol.ts';

/** A variable such as BROWSER or PATH decides which program is handed the page's address. */
const REVIEW_WITH_VARIABLE = /(^|[\s;&|("'])[A-Z_]+=[^\n]*\bagentspawn["']?\s+(--json\s+)?review\b/;

function refuseExport(file: string): HookDecision {
  return {
    refusal: `${file} holds the exam's unseen rows, for the user to mark. Do not read, copy or edit it: a row that you have seen no longer counts. Ask the user to fill in its mark column, and to run \`agentspawn review <name> --import <file>\` in their own terminal.`,
  };
}

/** A disk may be blind to case, so this is too. */
function findExport(exports: string[], path: string): string | undefined {
  const real = resolveWritePath(path).toLowerCase();
  return exports.find((file) => file.toLowerCase() === real);
}

export function decideExportPath(cwd: string, path: string): HookDecision {
  const exports = listExports();
  const file = exports.length > 0 && findExport(exports, resolveFrom(cwd, path));
  return file ? refuseExport(file) : {};
}

function findMentionedExport(event: HookEvent): string | undefined {
  const text = describeCall(event);
  const exports = listExports();
  if (exports.length === 0) return undefined;
  const names = new Set(exports.map((file) => basename(file).toLowerCase()));
  const words = splitWords(text);
  const folders = [event.cwd];
  for (const [at, word] of words.entries())
    if (words[at - 1] === 'cd') folders.push(resolveFrom(folders.at(-1) as string, word));
  // A path may also stand inside quoted code.
  return [...words, ...text.split(/[\s"'`;&|<>()=,\\]+/)]
    .filter((word) => names.has(basename(word).toLowerCase()))
    .flatMap((word) => folders.flatMap((folder) => findExport(exports, resolveFrom(folder, word)) ?? []))[0];
}

export function decideReviewCall(event: HookEvent): HookDecision {
  if (ownCommandIn(event) === 'review') return {};
  if (REVIEW_WITH_VARIABLE.test(event.tool_input?.command ?? ''))
    return {
      refusal: "Run `agentspawn review` by itself, with no variable set, so that its page opens in the user's browser.",
    };
  const file = findMentionedExport(event);
  return file ? refuseExport(file) : {};
}
