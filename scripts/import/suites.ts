import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { requireValid } from '../formats/finding.ts';
import { Failure } from '../workspace/failure.ts';
import { shortPath } from '../workspace/paths.ts';
import { readData } from './data.ts';
import { CASE_FILES, findCaseFolders, readPluginEval } from './plugin-eval.ts';
import { findPromptfooConfig, readPromptfoo } from './promptfoo.ts';
import { findEvals, readSkillCreator } from './skill-creator.ts';
import type { ForeignSuite } from './types.ts';

const SKILL_EVALS = 'evals/evals.json';
const DATA_FILE = /\.(json|ya?ml)$/i;

const USUAL_FILES = ['evals.json', SKILL_EVALS, 'promptfooconfig.yaml', 'promptfooconfig.yml', 'promptfooconfig.json'];

function readFolder(dir: string): ForeignSuite | undefined {
  const folders = findCaseFolders(dir);
  if (folders.length > 0) return readPluginEval(dir, folders);
  const file = USUAL_FILES.map((name) => join(dir, name)).find(existsSync);
  return file === undefined ? undefined : readFile(file);
}

function readFile(file: string): ForeignSuite | undefined {
  if (CASE_FILES.includes(basename(file))) return readFolder(dirname(file));
  if (!DATA_FILE.test(file)) return undefined;
  const data = requireValid(readData(file));
  const config = findPromptfooConfig(data);
  if (config) return { format: 'promptfoo', tests: readPromptfoo(file, config) };
  const evals = findEvals(data);
  return evals && { format: 'skill-creator', tests: readSkillCreator(file, data, evals) };
}

/** By its name alone, so that a broken one is not taken for an agent either. */
export function looksLikeSuite(path: string): boolean {
  if (!statSync(path).isDirectory())
    return (
      /\.(jsonl?|ya?ml|csv)$/i.test(path) || (basename(path) === 'prompt.md' && existsSync(join(path, '../graders')))
    );
  return findCaseFolders(path).length > 0 || USUAL_FILES.some((name) => existsSync(join(path, name)));
}

export function readForeignSuite(path: string): ForeignSuite {
  const suite = statSync(path).isDirectory() ? readFolder(path) : readFile(path);
  if (suite) return suite;
  throw new Failure(
    'usage',
    `${shortPath(path)} has no tests in a known format, so nothing was added. Name a skill-creator evals.json, a promptfoo config, or a folder of \`claude plugin eval\` cases.`,
  );
}
