// The files of a suite's repository that hold answers, which no trial gets.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { HELD_OUT, PRACTICE, readExamples } from '../dataset/examples.ts';
import { hashBlob, nameObjectFormat, type Snapshot } from '../formats/git.ts';
import { type Agent, SUITE } from '../workspace/agent.ts';
import { ifPresent } from '../workspace/files.ts';
import { AGENTS_FOLDER, PROGRAM_FOLDER } from '../workspace/paths.ts';

/** Where a trial could look up its answers: the agent's own folder, any suite, copies of those, held-out rows, and the files of rows. */
export function listAnswerFiles(agent: Agent, repository: Snapshot, withRows: Set<string>): string[] {
  const stored = Object.values(readExamples(agent).value?.files?.stored ?? {});
  const rowFiles = new Set(stored.flatMap(({ gitIds }) => gitIds));
  const paths = [...repository.files.keys()];
  const folders = paths.flatMap((path) => {
    const marker = [SUITE, HELD_OUT].find((name) => `/${path}`.endsWith(`/${name}`));
    return marker ? ['evals/', `${PROGRAM_FOLDER}/`].map((folder) => path.slice(0, -marker.length) + folder) : [];
  });
  const copies = [SUITE, HELD_OUT, PRACTICE].flatMap((path) => {
    const content = ifPresent(() => readFileSync(join(agent.dir, path)));
    return content ? hashBlob(content, nameObjectFormat(repository.commit)) : [];
  });
  return paths.filter(
    (path) =>
      `/${path}`.includes(`/${AGENTS_FOLDER}/${agent.name}/`) ||
      folders.some((folder) => path.startsWith(folder)) ||
      copies.includes(repository.files.get(path)?.id ?? '') ||
      rowFiles.has(repository.files.get(path)?.id ?? '') ||
      withRows.has(path),
  );
}
