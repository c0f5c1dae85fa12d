// promptfoo's JavaScript assertions, as `run` checks. The command holds all the code, so that consent covers it.
import { realpathSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { Script } from 'node:vm';
import type * as esbuild from 'esbuild';
import { errorMessage } from '../workspace/failure.ts';
import { PACK } from '../workspace/paths.ts';
import { clip, oneLine } from '../workspace/text.ts';
import { runCondition } from './checks.ts';
import { type Fields, resolveNearby } from './data.ts';
import { type NewCheck, skip } from './types.ts';

/** What a scorer gets as its `context`. */
export interface ScorerContext {
  vars: Fields;
  prompt: string;
  config: unknown;
}

interface Scorer {
  code: string;
  /** JavaScript that gives the function. */
  expression: string;
}

export const SCORER_LINK = /^file:\/\/(.+\.[cm]?[jt]s)(?::([\w$]+))?$/;
const OTHER_CONTEXT = /\b(?:context|ctx)\d*\??\.(?!(?:vars|prompt|config)\b)(\w+)|\b(providerResponse|logProbs)\b/;
/** Linux takes 128 KB in one argument. */
const MAX_COMMAND_BYTES = 100 * 1024;

/** Only compiles the code. */
function isFunctionBody(code: string): boolean {
  try {
    return Boolean(new Script(`(function () {${code}\n})`));
  } catch {
    return false;
  }
}

/** One line gives its last expression. Several lines have to say `return`. */
function listBodies(code: string): string[] {
  if (code.includes('\n')) return /\breturn\b/.test(code) ? [code] : [];
  const line = code.trim().replace(/;+$/, '');
  if (!/^(const|let|var)\s/.test(line)) return [`return ${line}`];
  const ends = [...line.matchAll(/;/g)].map(({ index }) => index + 1).reverse();
  return [
    ...ends.map((end) => `${line.slice(0, end)} return (${line.slice(end)}\n)`),
    ...(/\breturn\b/.test(line) ? [line] : []),
  ];
}

function readInline(code: string): Scorer {
  const body =
    listBodies(code.trimEnd()).find(isFunctionBody) ??
    skip('Its code is neither one line with an expression, nor several with `return`.');
  return { code, expression: `Function("output", "context", ${JSON.stringify(body)})` };
}

/** Joins the file and those that it imports into one script, without running any. */
function bundle(dir: string, path: string): string {
  const file = realpathSync(resolveNearby(dir, path));
  // esbuild has a program of its own beside it, so it cannot be part of our bundle.
  const { buildSync } = createRequire(join(PACK, 'package.json'))('esbuild') as typeof esbuild;
  let built: esbuild.BuildResult<{ write: false; metafile: true }>;
  try {
    built = buildSync({
      absWorkingDir: dirname(file),
      entryPoints: [`./${basename(file)}`],
      bundle: true,
      platform: 'node',
      format: 'cjs',
      packages: 'external',
      supported: { 'import-meta': true },
      tsconfigRaw: {},
      minifyWhitespace: true,
      write: false,
      metafile: true,
      logLevel: 'silent',
    });
  } catch (cause) {
    return skip(`${path} cannot be read: ${clip(oneLine(errorMessage(cause)), 200)}`);
  }
  const { inputs, outputs } = built.metafile;
  for (const input of Object.keys(inputs)) resolveNearby(dir, join(dirname(file), input));
  const needed = Object.values(outputs).flatMap(({ imports }) => imports.map(({ path: name }) => name));
  const lacked = needed.find((name) => !isBuiltin(name));
  if (lacked) skip(`${path} needs the package ${lacked}, which a trial does not have.`);
  const code = built.outputFiles[0]?.text ?? '';
  if (
    needed.some((name) => /^(node:)?(fs|child_process)\b/.test(name)) ||
    /\b(__dirname|import_meta|import\.meta)\b/.test(code)
  )
    skip(`${path} reads files or runs programs of its own folder, which a trial does not have.`);
  return code;
}

function readModule(code: string, name?: string): Scorer {
  const load = `Function("module", "exports", "require", ${JSON.stringify(code)})(module, module.exports, require)`;
  const pick = `(own.default ?? own)${name ? `.${name}` : ''}`;
  return {
    code,
    expression: `((module) => { ${load}; const own = module.exports; return ${pick}; })({ exports: {} })`,
  };
}

/** By the link, since most tests of a suite share their scorers. */
export type ScorerCache = Map<string, Scorer>;

/** As in promptfoo, the code gives true, a score, or an object with `pass`, `score` and `reason`. All else fails. */
export function translateScorer(
  source: string,
  { threshold, isNegated, context }: { threshold?: unknown; isNegated: boolean; context: ScorerContext },
  { dir, scorers }: { dir: string; scorers: ScorerCache },
): NewCheck {
  const [, path, name] = SCORER_LINK.exec(source) ?? [];
  const scorer = scorers.get(source) ?? (path ? readModule(bundle(dir, path), name) : readInline(source));
  scorers.set(source, scorer);
  const [, key, word] = OTHER_CONTEXT.exec(scorer.code) ?? [];
  if (key ?? word) skip(`Its code reads \`context.${key ?? word}\`, which a trial does not have.`);
  const given = JSON.stringify(path || /\bcontext\b/.test(source) ? context : {});
  const bar = threshold === undefined ? '> 0' : `>= ${Number(threshold)}`;
  const graded = 'Number.isFinite(result?.score) && typeof result.reason === "string" ? result.pass : result';
  const passes = `((result) => Number.isFinite(result) ? result ${bar} : ${graded})`;
  const check = runCondition(`${passes}(await (${scorer.expression})(reply, ${given})) === ${!isNegated}`);
  return Buffer.byteLength(check.args[0] ?? '') > MAX_COMMAND_BYTES
    ? skip('Its code and variables are over 100 KB, which is too long for a command.')
    : check;
}
