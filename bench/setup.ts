import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { openDependencies } from '../scripts/api/dependencies.ts';
import { openCaseSource } from '../scripts/evals/prepare/cases.ts';
import { requireRunnable } from '../scripts/lint/runnable.ts';
import { agentAt } from '../scripts/workspace/agent.ts';
import { putGreeter } from '../tests/support/greeter.ts';
import { createHistory } from '../tests/support/history.ts';
import { amount, inTurns, ratio, timed } from './measure.ts';

const TASKS = 40;
/** Writes 10,000 files of 4 KB, in 500 packages. */
const INSTALLER = `const fs = require('node:fs');
for (let id = 0; id < 10000; id++) {
  fs.mkdirSync('node_modules/' + (id % 500), { recursive: true });
  fs.writeFileSync('node_modules/' + (id % 500) + '/' + id + '.js', '// A line of a package.\\n'.repeat(170));
}`;

export default async function* (box) {
  const files = { 'install.js': INSTALLER, 'package-lock.json': '{}' };
  const shop = createHistory(join(box.root, 'shop'), { bugs: TASKS, files });
  putGreeter(box, { suite: { keys: `repo: ../shop\nref: "${shop.head}"\n` } });
  const state = process.env.XDG_STATE_HOME;
  process.env.XDG_STATE_HOME = join(box.root, 'state');
  try {
    const { loaded } = requireRunnable(agentAt(box.workspace, 'greeter'));
    const { blobs, executor } = openDependencies(loaded);
    const source = openCaseSource(loaded, blobs);

    /** The time until the agent could start. */
    const prepare = (commit) => {
      const { repository, fixture: tree } = source.openAt(commit);
      const setup = { command: 'node install.js', network: [], tree };
      const spec = { variant: { backend: 'claude', config: {} } as never, repository, setup, tree, turns: 1 };
      const start = performance.now();
      return executor.converse(spec, async () => performance.now() - start);
    };
    for (let at = 0; at < TASKS; at += 4)
      await Promise.all(shop.fixes.slice(at, at + 4).map(({ parent }) => prepare(parent)));
    // Each run leaves an entry of its own.
    const runs = readdirSync(join(box.root, 'state/agentspawn/setups')).length;
    yield amount(`set-ups for ${TASKS} commits that share a lockfile`, runs, 1, 'runs');

    execFileSync(process.execPath, ['install.js'], { cwd: shop.dir });
    const copy = async () => {
      const time = await timed(() =>
        execFileSync('cp', ['-a', join(shop.dir, 'node_modules'), join(box.root, 'copy')]),
      );
      rmSync(join(box.root, 'copy'), { recursive: true });
      return time;
    };
    const [ours, theirs] = await inTurns(9, () => prepare(shop.first), copy);
    yield ratio('prepare a trial with 10,000 installed files / cp -a', ours, theirs, 1.5);
  } finally {
    if (state) process.env.XDG_STATE_HOME = state;
    else delete process.env.XDG_STATE_HOME;
  }
}
