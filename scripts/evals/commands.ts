import { cleanEnvironment } from '../backends/environment.ts';
import { run } from '../backends/process.ts';
import { type Caller, TrialError } from './caller.ts';
import { inFolder } from './folder.ts';
import { type Applied, appliedChecks } from './rubric.ts';
import { type Played, treeAfter } from './scenes.ts';
import { saveTrial } from './store.ts';

const TIMEOUT_MS = 120_000;
const KEPT_OUTPUT_CHARS = 2000;

export function commandKey({ check, turn }: Applied): string {
  return `${turn} ${check.args[0]}`;
}

export function pendingCommands({ subject, testCase, trial }: Played): Applied[] {
  return appliedChecks(subject.suite, testCase).filter(
    (applied) => applied.check.kind === 'run' && !trial.commands[commandKey(applied)],
  );
}

/** Each command gets its own copy of the folder, so it cannot disturb the agent or another check. */
export async function runCommands(played: Played, { signal }: Caller): Promise<void> {
  const { subject, arm, trial } = played;
  for (const applied of pendingCommands(played)) {
    const [command = ''] = applied.check.args;
    const tree = { ...subject.arms[arm].files, ...treeAfter(played, applied.turn) };
    const { code, stdout, stderr } = await inFolder(subject, tree, ({ cwd, tmp }) =>
      run(['sh', '-c', command], { cwd, env: cleanEnvironment(tmp), signal, timeoutMs: TIMEOUT_MS }),
    );
    if (code === null) {
      throw new TrialError({
        cause: signal.aborted ? 'cancelled' : 'timeout',
        message: `\`${command}\` did not finish.`,
      });
    }
    const output = `Exit code ${code}. ${(stdout + stderr).slice(-KEPT_OUTPUT_CHARS)}`.trim();
    trial.commands[commandKey(applied)] = { passed: code === 0, output };
    saveTrial(subject.agent, trial);
  }
}
