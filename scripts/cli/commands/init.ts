import { recover } from '../../delivery/journal.ts';
import { installPack, planPack } from '../../delivery/pack.ts';
import { initGitRepo } from '../../delivery/repository.ts';
import { resolveFrom, shortPath } from '../../workspace/paths.ts';
import { storePath } from '../../workspace/store.ts';
import { shellWord } from '../../workspace/text.ts';
import { type Answer, note } from '../answer.ts';
import { conflictsIn, refuseConflicts } from '../steps.ts';

export async function init(folder: string, { force }: { force?: boolean }): Promise<Answer> {
  const dir = resolveFrom(process.cwd(), folder);
  (await recover(storePath(dir))).forEach(note);
  const steps = planPack(dir);
  refuseConflicts(conflictsIn(steps, force));
  const backups = installPack(dir, steps);
  const warnings = await initGitRepo(dir);
  const lines = [
    `The workspace is ready. Start it with: cd ${shellWord(shortPath(dir))} && claude`,
    ...backups.map((file) => `Backup: ${shortPath(file)}`),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  return { json: { dir, backups, warnings }, text: lines.join('\n') };
}
