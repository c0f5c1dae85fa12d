// What the end of a `run` check's command means.
import type { Exit } from '../../backends/process.ts';
import type { ReadFile } from '../hidden/named-files.ts';
import { isInstalled } from '../hidden/runner-files.ts';
import type { Grade, GradeError } from '../types.ts';

export type CommandOutcome = Pick<Grade, 'status' | 'error' | 'reason' | 'sandbox'>;

export interface CommandSetting {
  timeoutSeconds?: number;
  /** Reads the starting files, in a case where nothing installs the packages that they declare. */
  readUninstalled?: ReadFile;
}

const KEPT_OUTPUT_CHARS = 2000;
const NOT_FOUND = /^(?:\S*\/)?(?:ba|da)?sh: (?:(?:line )?\d+: )?(.+?): (?:command )?not found$/m;
const MISSING_IN_FOLDER = /: ([^/:\s][^:\n]*?\/[^:\n]*): (?:not found|No such file or directory)$/m;
const MISSING_RUNNER =
  /^\S*python[\d.]*: No module named (pytest|tox|nox|nose2?|coverage|mypy|ruff|flake8)$|^make.*: (\S+): No such file or directory\nmake.*Error 127/m;
/** `npx` turns to the registry for a program that is not installed. */
const NO_REGISTRY =
  /^npm (?:error|ERR!) (?:code (?:ENOTFOUND|EAI_AGAIN|ECONN\w+|ENETUNREACH|ETIMEDOUT|ENOTCACHED|E40[137]|E50\d)$|npx canceled|could not determine executable)/m;
const MISSING_PACKAGE = /(?:Cannot find (?:module|package)|No module named) '((?:@[\w.-]+\/)?\w[\w-]*)/;

function isDeclared(name: string, read: ReadFile): boolean {
  const requirement = new RegExp(`^\\s*"?${name}\\s*([<>=~!]=|[<>[;]|",?$|$)`, 'im');
  return (
    new RegExp(`"${name}"\\s*:\\s*"`).test(read('package.json') ?? '') ||
    ['requirements.txt', 'requirements-dev.txt', 'pyproject.toml'].some((file) => requirement.test(read(file) ?? ''))
  );
}

/** A missing `./build.sh` does not count: the agent may have had to write it. */
function findMissingProgram({ code, stdout, stderr }: Exit, read?: ReadFile): string | undefined {
  const [, inFolder] = MISSING_IN_FOLDER.exec(stderr) ?? [];
  if (inFolder) return isInstalled(inFolder) ? inFolder : undefined;
  const [, program] = NOT_FOUND.exec(stderr) ?? [];
  if (program || code === 0) return program;
  const [, module, inRecipe] = MISSING_RUNNER.exec(stderr) ?? [];
  const [, name] = MISSING_PACKAGE.exec(stderr + stdout) ?? [];
  const isUnnamed = code === 127 || NO_REGISTRY.test(stderr);
  if (name && read && isDeclared(name, read)) return name;
  return module ?? inRecipe ?? (isUnnamed ? 'a program that it calls' : undefined);
}

/** A program that is not installed says nothing of the agent, whether the command then fails or, as `! mylinter .` does, succeeds. */
export function gradeExit(command: string, exit: Exit, setting: CommandSetting = {}): CommandOutcome {
  const { code, stdout, stderr, overflow } = exit;
  const leaveOpen = (error: GradeError, what: string): CommandOutcome => ({
    status: 'open',
    error,
    reason: `\`${command}\` ${what}`,
  });
  const limit = setting.timeoutSeconds ? `${setting.timeoutSeconds} s` : 'two minutes';
  if (overflow) return leaveOpen('overflow', overflow);
  if (code === null)
    return leaveOpen(
      'timeout',
      `did not finish within ${limit}, or was killed. The suite's \`command-timeout:\` sets that limit.`,
    );
  if (stderr.startsWith('bwrap: ')) return leaveOpen('sandbox', `could not start in the sandbox: ${stderr.trim()}`);
  const missing = findMissingProgram(exit, setting.readUninstalled);
  if (missing) {
    const fix = "Install it, or have the suite's `setup:` do so (such as `setup: npm ci`), and run again.";
    return leaveOpen('not-found', `could not run: ${missing} was not found. ${fix}`);
  }
  const reason = `Exit code ${code}. ${(stdout + stderr).slice(-KEPT_OUTPUT_CHARS)}`.trim();
  return { status: code === 0 ? 'passed' : 'failed', reason };
}
