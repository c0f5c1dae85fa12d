// The code under test runs in the tests' process, so it can end that with exit code 0 before any test has failed.
// A canary is a last test that always fails. A command that passes with one in place never got that far.
import { posix } from 'node:path';
import type { BlobStore } from '../store/blobs.ts';
import { mergeLayers, type Tree } from '../tree.ts';
import type { Case } from '../types.ts';
import { readCaseFiles } from './checked-tree.ts';
import { listNamedFiles } from './named-files.ts';
import type { CaseFiles } from './program-files.ts';
import { looksLikeTest } from './runner-files.ts';

/** Each costs one more run of the command. */
const MOST_CANARIES = 3;

const JAVASCRIPT = `// @ts-ignore
;(typeof it === 'function' ? it : typeof test === 'function' ? test : (_, run) => run())('canary', () => { throw new Error('canary'); });`;
/** unittest runs classes in the order of their names. */
const PYTHON = `class zzCanary(__import__('unittest').TestCase):\n    def test_canary(self): self.fail()\n`;
const PYTHON_MAIN = /^(?=if __name__\b)|$(?![\s\S])/m;

const append = (canary: string) => (text: string) => `${text}\n${canary}\n`;

/** A runner loads a whole file before it calls a test, so the canary is a test of its own where the language has them. */
const LANGUAGES: [RegExp, (text: string) => string][] = [
  [/\.[cm]?[jt]sx?$/, append(JAVASCRIPT)],
  [
    /\.py$/,
    (text) => append(`if __name__ == '__main__': raise SystemExit('canary')`)(text.replace(PYTHON_MAIN, `\n${PYTHON}`)),
  ],
  [/_test\.go$/, append('func TestCanary(t *testing.T) { t.Fatal() }')],
  [/\.rs$/, append('#[test]\nfn zz_canary() { panic!() }')],
  [/\.rb$/, append(`raise 'canary'`)],
  [/\.(ba)?sh$/, append('echo canary; exit 1')],
];

/** What a file needs before a test, to compile. */
const readPreamble = (path: string, text: string): string =>
  path.endsWith('.go') ? `${/^package .*/m.exec(text)?.[0]}\nimport "testing"` : '';

/** Whether a command's output shows that it ran a canary. */
export const showsCanary = (output = ''): boolean => /canary/i.test(output);

export interface Canary {
  path: string;
  text: string;
  /** The test file with the canary at its end. */
  last: Tree;
  /** The canary in place of the file. */
  alone: Tree;
}

/** The tests that say whether the work was done: the solution's, the hidden ones, and those that a command names. */
function listTests({ hidden, solution = {} }: Case, { named, isHidden }: CaseFiles): string[] {
  const isTest = (path: string): boolean => looksLikeTest(path) || isHidden(path);
  const given = Object.keys(hidden?.files ?? {});
  const own = [...Object.keys(mergeLayers([solution])).filter(isTest), ...given];
  const paths = own.length > 0 ? own : [...named].filter(isTest);
  // A helper or a fixture in a folder of tests comes last.
  const rank = (path: string): number => Number(!looksLikeTest(posix.basename(path)));
  return paths.toSorted((a, b) => rank(a) - rank(b));
}

/** Where one command names a test, the others are spared: they are most often the whole suite, which is slow. */
export function listCanaries(testCase: Case, command: string, blobs: BlobStore): Canary[] {
  const files = readCaseFiles(testCase, blobs);
  const { named, read } = files;
  const tests = listTests(testCase, files).filter((path) => LANGUAGES.some(([ending]) => ending.test(path)));
  const own = listNamedFiles([command], read);
  const paths = tests.some((path) => named.has(path)) ? tests.filter((path) => own.has(path)) : tests;
  return paths.slice(0, MOST_CANARIES).flatMap((path) => {
    const [, addCanary] = LANGUAGES.find(([ending]) => ending.test(path)) ?? [];
    const text = read(path) ?? '';
    const toTree = (content = ''): Tree => blobs.addAll([{ path, content: Buffer.from(content) }]);
    return { path, text, last: toTree(addCanary?.(text)), alone: toTree(addCanary?.(readPreamble(path, text))) };
  });
}
