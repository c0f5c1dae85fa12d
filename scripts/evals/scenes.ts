import type { Case } from '../formats/suite.ts';
import { toText } from '../workspace/files.ts';
import type { Scene } from './checks.ts';
import { applyChanges, type Tree } from './contents.ts';
import type { Trial } from './store.ts';
import { type Arm, caseTree, type Subject } from './subject.ts';

/** A stored trial, with what is needed to read it. */
export interface Played {
  subject: Subject;
  arm: Arm;
  testCase: Case;
  trial: Trial;
}

export interface FileChange {
  path: string;
  before?: string;
  after?: string;
}

/** Even `git status` rewrites the index, so git's own files do not count as changes. */
const isVisible = (path: string): boolean => !path.split('/').includes('.git');

/** The folder after so many turns, less the agent's untouched files. */
export function treeAfter({ subject, testCase, trial }: Played, turns: number): Tree {
  return trial.turns
    .slice(0, turns)
    .reduce((tree, { changes }) => applyChanges(tree, changes), caseTree(subject, testCase));
}

function textIn({ subject }: Played, tree: Tree, path: string): string | undefined {
  const entry = tree[path];
  return entry && toText(subject.contents.read(entry));
}

export function scenesOf(played: Played): Scene[] {
  return played.trial.turns.map((turn, index) => {
    const tree = treeAfter(played, index + 1);
    return {
      turn,
      paths: Object.keys(tree).filter(isVisible),
      changed: Object.keys(turn.changes).filter(isVisible),
      read: (path) => textIn(played, tree, path) ?? '',
    };
  });
}

/** Each turn's changes as text, up to a number of files. */
export function fileChanges(played: Played, most = 30): FileChange[][] {
  const readable = (text: string | undefined): string | undefined => (text?.includes('\0') ? '(binary)' : text);
  return played.trial.turns.map((turn, index) => {
    const [before, after] = [treeAfter(played, index), treeAfter(played, index + 1)];
    return Object.keys(turn.changes)
      .filter(isVisible)
      .slice(0, most)
      .map((path) => ({
        path,
        before: readable(textIn(played, before, path)),
        after: readable(textIn(played, after, path)),
      }));
  });
}
