// Follows a guide of the manual in this process. The commands are the real ones, and a lab stands for the agent CLIs.
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { createProgram } from '../../scripts/cli/program.ts';
import * as signals from '../../scripts/cli/signals.ts';
import * as executors from '../../scripts/executor/cli-executor.ts';
import { agentAt } from '../../scripts/workspace/agent.ts';
import { EXIT } from '../../scripts/workspace/failure.ts';
import { readShellBlocks } from './manual.ts';
import { memoryExecutor } from './memory.ts';
import { ROOT } from './pack.ts';
import { openLab } from './scratch.ts';

/** An empty workspace as the current folder. Script it as a lab; `command` also gets a reader of its files. */
export function openGuide(name) {
  const { root } = openLab({ isCheckedOut: true });
  const workspace = join(root, 'workspace');
  mkdirSync(join(workspace, 'generated-agents'), { recursive: true });
  symlinkSync(join(ROOT, 'reference'), join(workspace, 'reference'));
  const world = { root, agent: agentAt(workspace, name), calls: [] };
  const before = process.cwd();
  process.chdir(workspace);
  vi.stubEnv('CLAUDECODE', undefined);
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  vi.spyOn(signals, 'interruption').mockReturnValue(new AbortController().signal);
  // biome-ignore lint/complexity/useArrowFunction: it is called with `new`.
  vi.spyOn(executors, 'CliExecutor').mockImplementation(function (_, blobs) {
    const command = (spec) => world.command?.(spec, (path) => String(blobs.read(spec.tree[path])));
    return { ...memoryExecutor({ ...world, command }, blobs), findSandboxObstacle: async () => undefined };
  });
  onTestFinished(() => {
    process.chdir(before);
    vi.restoreAllMocks();
  });
  return world;
}

/**
 * Runs each line of the page's shell blocks, and gives the JSON of each agentspawn command. One must exit 0 unless its
 * comment says "exits 3" or the like. A line that is only a comment is the reader's step, which `byHand` takes.
 */
export async function followGuide(page, byHand?) {
  const results = [];
  for (const line of readShellBlocks(page).join('').trim().split('\n')) {
    const [program, ...args] = line.replace(/ +#.*/, '').split(' ');
    if (program === '#') await byHand();
    else if (program !== 'bin/agentspawn') execFileSync('sh', ['-ec', line]);
    else {
      await createProgram(({ exit = 'fine', json, text }) => {
        const expected = Number(/# exits (\d)/.exec(line)?.[1] ?? 0);
        if (EXIT[exit] !== expected) throw new Error(`${line}\nexited ${EXIT[exit]}:\n${text}`);
        results.push({ command: args[0], ...json });
      }).parseAsync(args, { from: 'user' });
    }
  }
  return results;
}
