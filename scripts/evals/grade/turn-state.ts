import type { TurnState } from '../../checks/turn-state.ts';
import { toText } from '../../workspace/files.ts';
import { createByProductTest } from '../hidden/by-products.ts';
import type { BlobStore } from '../store/blobs.ts';
import { type Changes, type Entry, findEntry, mergeLayers } from '../tree.ts';
import { findLastTurn, listCoveredCalls, listCoveredTurns, type TurnRange } from '../turns.ts';
import type { TrialContext, TrialTurn } from '../types.ts';

/** Of one turn, the judge and the report get the content of this many files, and the names of the rest. */
export const MAX_SHOWN_FILES = 30;

/** Even `git status` rewrites the index, so checks do not see git's own files. */
const GIT = /(^|\/)\.git(\/|$)/;
/** What merely running a program or opening a folder leaves behind. */
const CACHE = /(^|\/)(__pycache__|\.DS_Store)(\/|$)/;
const GENERATED = /(^|\/)(node_modules|vendor|dist|build|target|coverage|\.venv|venv|\.cache)\//;

export interface FileChange {
  path: string;
  before?: Entry;
  after?: Entry;
}

/** The folder after so many turns, less the variant's untouched files. */
function listLayers({ testCase: { start }, trial }: TrialContext, turns: number): Changes[] {
  return [start.fixture, start.files, ...trial.turns.slice(0, turns).map(({ changes }) => changes)];
}

const rank = (path: string): number => (GENERATED.test(path) ? 1000 : 0) + path.split('/').length;

/** The files that a turn changed, those nearest the top first and generated ones last. `turn` is from 1. */
export function listFileChanges(context: TrialContext, turn: number): FileChange[] {
  const asFile = (entry?: Entry | null): Entry | undefined => (entry && entry.kind !== 'folder' ? entry : undefined);
  const earlier = [context.variant.files, ...listLayers(context, turn - 1)];
  return Object.entries(context.trial.turns[turn - 1]?.changes ?? {})
    .map(([path, after]) => ({ path, before: asFile(findEntry(earlier, path)), after: asFile(after) }))
    .filter(({ path, before, after }) => (before || after) && !GIT.test(path) && !CACHE.test(path))
    .sort((a, b) => rank(a.path) - rank(b.path));
}

/** Those of all turns whose content the judge and the report get. */
export function listShownChanges(context: TrialContext): FileChange[] {
  return context.trial.turns.flatMap((_, index) => listFileChanges(context, index + 1).slice(0, MAX_SHOWN_FILES));
}

export function listCoveredChanges(context: TrialContext, span: TurnRange): FileChange[] {
  return listCoveredTurns(context.trial, span).flatMap((turn) => listFileChanges(context, turn));
}

/** Over several turns: the last reply and the last files, with all that was said, called and changed in any of them. */
export function readTurnState(context: TrialContext, span: TurnRange, blobs: BlobStore): TurnState {
  const { trial } = context;
  const last = findLastTurn(trial, span);
  const turns = trial.turns.slice(span.turn - 1, last);
  const { reply } = turns.at(-1) as TrialTurn;
  const texts = turns.flatMap((turn) => (turn === turns.at(-1) ? turn.texts : [...turn.texts, turn.reply]));
  const calls = listCoveredCalls(trial, span);
  const layers = listLayers(context, last);
  // Most checks never ask for the listing, and a fixture can be large.
  let entries: [string, Entry][] | undefined;
  const list = (folders: boolean): string[] => {
    entries ??= Object.entries(mergeLayers(layers)).filter(([path]) => !GIT.test(path));
    return entries.filter(([, { kind }]) => (kind === 'folder') === folders).map(([path]) => path);
  };
  return {
    reply,
    texts,
    calls,
    get files() {
      return list(false);
    },
    get folders() {
      return list(true);
    },
    get changed() {
      const paths = [...new Set(listCoveredChanges(context, span).map(({ path }) => path))];
      if (paths.length === 0) return paths;
      const isByProduct = createByProductTest(context, calls, blobs);
      return paths.filter((path) => !isByProduct(path));
    },
    read(path) {
      const entry = findEntry(layers, path);
      return entry ? toText(blobs.read(entry)) : '';
    },
  };
}
