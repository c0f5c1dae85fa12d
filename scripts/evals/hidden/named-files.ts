// The files that a command runs by name, itself or by way of package.json, a Makefile or a shell script.
// A file that it is only given to work on, as in `eslint index.js`, may be the very one that the agent has to fix.
import { posix } from 'node:path';
import { readShellLine } from '../../shell/line.ts';
import { listWrapped } from '../../shell/options.ts';
import { parseObject } from '../../workspace/records.ts';
import { looksLikeTest } from './runner-files.ts';

/** Nothing for a path that is no file. */
export type ReadFile = (path: string) => string | undefined;

const INTERPRETER = /^(node|tsx|ts-node|babel-node|deno|bun|python[\d.]*|ruby|perl|php|(ba|da|z)?sh|bats|source|\.)$/;
const SCRIPT_RUNNER = /^(npm|yarn|pnpm|bun|npm-run-all|run-[sp])$/;
const LAUNCHER = /^(npx|npm|yarn|pnpm|uv|poetry|pipenv|bundle|cross-env|c8|nyc)$/;
const LOADING_OPTION = /^(-[rcfm]|--(require|import|loader|config|file|rcfile|(test-)?reporter|(global-?)?setup\S*))$/i;
const LOADING_KEY =
  /\b(?:setupFiles\w*|global(?:Setup|Teardown)|require|preset|runner|test(?:Environment|Runner|Sequencer))["']?\s*:\s*(\[[^\]]*\]|.*)/g;
const RUNNER_SETTINGS = ['package.json', '.mocharc', 'jest.config', 'vitest.config', 'vite.config'];
const ENDINGS = ['', '.js', '.cjs', '.mjs', '.ts', '.json', '.yml', '.yaml', '.py'];

class NamedFiles {
  readonly paths = new Set<string>();
  readonly missing = new Set<string>();
  private readonly followed = new Set<string>();

  constructor(private readonly read: ReadFile) {}

  addLine(line: string, from: string): void {
    if (this.followed.has(`${from}\0${line}`)) return;
    this.followed.add(`${from}\0${line}`);
    let dir = from;
    for (const { filled } of readShellLine(line).commands) {
      if (filled[0] === 'cd') dir = posix.join(dir, filled[1] ?? '');
      else for (const words of [filled, ...listWrapped(filled)]) this.addCommand(words, dir);
    }
  }

  /** The set-up files and the like that a runner's settings name. */
  private addSettings(dir: string): void {
    if (this.followed.has(dir)) return;
    this.followed.add(dir);
    for (const name of RUNNER_SETTINGS.flatMap((start) => ENDINGS.map((ending) => start + ending))) {
      const text = this.read(posix.join(dir, name)) ?? '';
      // Under `exports`, a `require` names the package's own source.
      const settings = name === 'package.json' ? pickSettings(text) : text;
      for (const [, value = ''] of settings.matchAll(LOADING_KEY))
        for (const [word] of value.replaceAll('<rootDir>', '.').matchAll(/[\w./-]+/g)) this.addFile(word, dir);
    }
  }

  private addCommand([first = '', ...rest]: string[], dir: string): void {
    const program = posix.basename(first);
    const args = rest.flatMap((arg) => /^(--[\w-]+)=(.*)/.exec(arg)?.slice(1) ?? arg);
    const isLoaded = (index: number): boolean => LOADING_OPTION.test(args[index - 1] ?? '');
    const operands = args.filter((arg, index) => !arg.startsWith('-') && !isLoaded(index));
    if (first.includes('/')) this.addFile(first, dir);
    for (const [index, arg] of args.entries()) if (isLoaded(index) || looksLikeTest(arg)) this.addFile(arg, dir);
    if (INTERPRETER.test(program) && !args.includes('-m')) operands.some((operand) => this.addFile(operand, dir));
    if (SCRIPT_RUNNER.test(program) || args.includes('--run')) this.addScripts(operands, dir);
    if (program === 'make') this.addRecipes(operands, dir);
    const launched = LAUNCHER.test(program) ? rest.findIndex((arg) => INTERPRETER.test(arg)) : -1;
    if (launched >= 0) this.addCommand(rest.slice(launched), dir);
    this.addSettings(dir);
  }

  private addFile(name: string, dir: string): boolean {
    const path = ENDINGS.map((ending) => posix.join(dir, name + ending)).find((one) => this.read(one) !== undefined);
    if (path === undefined) {
      // pytest names one test of a file as `file::test`.
      this.missing.add(posix.join(dir, name.replace(/::.*/, '')));
      return false;
    }
    this.paths.add(path);
    const text = this.read(path) ?? '';
    if (/\.(ba)?sh$/.test(path) || /^#!.*sh\b/.test(text)) this.addLine(text, dir);
    return true;
  }

  private addScripts(names: string[], dir: string): void {
    const scripts = Object.entries(Object(parseObject(this.read(posix.join(dir, 'package.json')) ?? '')?.scripts));
    const isNamed = (script: string): boolean =>
      names
        .map((name) => (name === 't' ? 'test' : name))
        .some((name) =>
          name.endsWith('*')
            ? script.startsWith(name.replace(/\*+$/, ''))
            : script.replace(/^(pre|post)/, '') === name || script === name,
        );
    for (const [script, line] of scripts) if (isNamed(script)) this.addLine(String(line), dir);
  }

  /** With no target, make takes the first. */
  private addRecipes(targets: string[], dir: string): void {
    const text = ['GNUmakefile', 'makefile', 'Makefile'].map((name) => this.read(posix.join(dir, name))).find(Boolean);
    const rules = [...(text ?? '').matchAll(/^(\w[^\s:=]*) *:(?!=)(.*)((?:\n\t.*)*)/gm)];
    const wanted = new Set(targets.length > 0 ? targets : [rules[0]?.[1]]);
    for (const target of wanted) {
      for (const [, , needs = '', recipe = ''] of rules.filter(([, name]) => name === target)) {
        for (const need of needs.split(/\s+/)) wanted.add(need);
        // A variable at the start of a line, such as $(PYTHON), most often holds an interpreter.
        for (const line of recipe.split('\n'))
          this.addLine(line.replace(/^\t[@+-]*/, '').replace(/^\$[({]\w+[)}]/, 'node'), dir);
      }
    }
  }
}

function pickSettings(manifest: string): string {
  const { jest, mocha, ava } = parseObject(manifest) ?? {};
  return JSON.stringify([jest, mocha, ava], null, 1);
}

/** The words that stand where a file to run would, and name none. */
export function listMissingFiles(command: string, read: ReadFile): string[] {
  const named = new NamedFiles(read);
  named.addLine(command, '.');
  return [...named.missing].filter((path) => read(path) === undefined);
}

export function listNamedFiles(commands: string[], read: ReadFile): Set<string> {
  const named = new NamedFiles(read);
  for (const command of commands) named.addLine(command, '.');
  return named.paths;
}
