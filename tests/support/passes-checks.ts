import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decideCheck } from '../../scripts/checks/decide.ts';
import { IDLE_TURN } from '../../scripts/checks/turn-state.ts';

/** Whether a turn passes all of these checks. `run` checks really run, in `dir`. */
export function passesChecks(dir, checks, turn) {
  const trial = join(dir, 'trial.json');
  writeFileSync(trial, JSON.stringify({ reply: '', calls: [], ...turn }));
  const env = { PATH: process.env.PATH, AGENTSPAWN_TRIAL: trial };
  return checks.every((check) =>
    check.kind === 'run'
      ? spawnSync('sh', ['-c', check.args[0]], { env, cwd: dir }).status === 0
      : decideCheck(check, { ...IDLE_TURN, ...turn }).passed,
  );
}
