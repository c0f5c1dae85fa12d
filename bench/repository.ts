import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { openDependencies } from '../scripts/api/dependencies.ts';
import { openCaseSource } from '../scripts/evals/prepare/cases.ts';
import { layOut } from '../scripts/executor/folder.ts';
import { cloneRepository } from '../scripts/executor/repository.ts';
import { requireRunnable } from '../scripts/lint/runnable.ts';
import { agentAt } from '../scripts/workspace/agent.ts';
import { putGreeter } from '../tests/support/greeter.ts';
import { createRepository } from '../tests/support/repository.ts';
import { inTurns, ratio, timed } from './measure.ts';

const FILES = 5000;

export default async function* (box) {
  const shop = createRepository(join(box.root, 'shop'));
  const files = Array.from({ length: FILES }, (_, id) => [`src/${id % 100}/${id}.txt`, `Order ${id}.\n`.repeat(200)]);
  const ref = shop.commit('Open the shop', Object.fromEntries(files));
  shop.git('gc', '--quiet');
  putGreeter(box, { suite: { keys: `repo: ../shop\nref: "${ref}"\n` } });
  const { loaded } = requireRunnable(agentAt(box.workspace, 'greeter'));
  const { blobs } = openDependencies(loaded);
  const { fixture: tree, repository: checkout } = openCaseSource(loaded, blobs);

  let copies = 0;
  const nameCopy = (): string => join(box.root, `copy-${copies++}`);
  const prepare = (repository, cwd = nameCopy()) =>
    timed(async () => layOut(await cloneRepository(repository, tree, cwd), cwd, blobs));
  const [ours, first, clone] = await inTurns(
    5,
    () => prepare(checkout),
    // A commit's history is packed only once, so each turn takes a new one with the same files.
    () => prepare({ ...checkout, commit: shop.git('commit-tree', '-m', `Copy ${copies}`, `${ref}^{tree}`) }),
    () => timed(() => execFileSync('git', ['clone', '--quiet', shop.dir, nameCopy()], { env: box.env })),
  );
  yield ratio('prepare a trial of 5,000 files / git clone', ours, clone, 1.5);
  yield ratio("a run's first, which packs the history / git clone", first, clone, 3);
}
