import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { put } from '../tests/support/pack.ts';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Medians, in ms, of works that take turns, so that a busy machine slows them all alike. */
export async function inTurns(rounds, ...works) {
  const times = works.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, work] of works.entries()) times[index].push(await work());
  }
  return times.map(median);
}

/** A work for `inTurns`. A run that ends badly would be a fast one, so it is checked. */
export function node(
  box,
  args,
  { program = process.execPath, input = '', env = {}, check = ({ status }) => status === 0 } = {},
) {
  return () =>
    timed(() => {
      const result = spawnSync(program, args, {
        cwd: box.workspace,
        env: { ...box.env, ...env },
        input,
        encoding: 'utf8',
      });
      if (!check(result)) throw new Error(`node ${args} gave: ${result.stdout}${result.stderr}`);
    });
}

export const bareNode = (box) => node(box, ['-e', '0']);

/** `args` make a Node process note its peak memory as it exits, and `read` gives that in MB. */
export function peakMemory(box) {
  const file = join(box.root, 'peak');
  // On Linux, a child's maxRSS starts at its parent's.
  const peak =
    process.platform === 'linux'
      ? "require('fs').readFileSync('/proc/self/status', 'utf8').match(/VmHWM:\\s*(\\d+)/)[1]"
      : 'String(process.resourceUsage().maxRSS)';
  const code = `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(file)}, ${peak}));`;
  return {
    args: ['--require', put(join(box.root, 'peak.cjs'), code)],
    read: () => Number(readFileSync(file, 'utf8')) / 1024,
  };
}

export const ratio = (name, ours, theirs, most, unit = 'ms') => ({
  name,
  value: ours / theirs,
  most,
  unit: 'x',
  detail: `${Math.round(ours)} / ${Math.round(theirs)} ${unit}`,
});

export const amount = (name, value, most, unit, detail = '') => ({ name, value, most, unit, detail });
