// The exam trusts the brief's `as-of`. Text that was pasted from a newer instruction file would make that date false.
import { join } from 'node:path';
import type { LoadedAgent } from '../agent/load.ts';
import { readRepositoryFile } from '../agent/repository.ts';
import { readCommittedFile } from '../formats/committed-file.ts';
import { error, type FileFinding } from '../formats/finding.ts';
import { INSTRUCTION_PATHS, UNCOMMITTED } from '../formats/instructions.ts';
import { readCommitted } from '../formats/revision.ts';
import { readSnapshot } from '../formats/snapshot.ts';
import type { Agent } from '../workspace/agent.ts';
import { EVIDENCE } from '../workspace/evidence-file.ts';
import { readText } from '../workspace/files.ts';
import { FORMS } from '../workspace/forms.ts';
import { shortPath } from '../workspace/paths.ts';
import { oneLine, shellWord } from '../workspace/text.ts';

/** A shorter line, such as a heading, may be written twice by chance. */
const TELLING_CHARS = 30;

const toLines = (text: Buffer | string = ''): string[] => String(text).split('\n').map(oneLine);

/** A teammate's clone has no snapshot, but the source was committed along with the evidence. */
function readDelivered(agent: Agent): Buffer | string | undefined {
  const body = readSnapshot(agent)?.source.definition.body;
  if (body !== undefined) return body;
  const commit = readCommittedFile(agent.dir, 'HEAD', EVIDENCE)?.changedIn;
  return commit && readCommitted(agent.dir, commit, FORMS.instructions.definition);
}

/** Reports the first line that the project's files gained after `as-of` and the split, other than by our delivery. */
export function lintUndatedLines({ agent, brief, source, repository, examples }: LoadedAgent): FileFinding[] {
  const asOf = brief['as-of'];
  if (!repository || !examples?.history || asOf === UNCOMMITTED) return [];
  const { file, body, bodyLine } = source.definition;
  const lines = toLines(body);
  const telling = new Set(lines.filter(({ length }) => length >= TELLING_CHARS));

  const undated = new Map(
    INSTRUCTION_PATHS.toReversed().flatMap((path) =>
      [readText(join(repository.dir, path)), readRepositoryFile(repository, path)]
        .flatMap((text) => toLines(text).filter((line) => telling.has(line)))
        .map((line) => [line, path] as const),
    ),
  );
  const excuse = (read: () => Buffer | string | undefined): void => {
    if (undated.size > 0) for (const line of toLines(read())) undated.delete(line);
  };
  for (const commit of [...(asOf ? [asOf] : []), examples.history.lastReadable])
    for (const path of INSTRUCTION_PATHS) excuse(() => readCommittedFile(repository.dir, commit, path)?.content);
  excuse(() => readDelivered(agent));

  const index = lines.findIndex((line) => undated.has(line));
  const path = undated.get(lines[index] ?? '');
  if (!path) return [];
  const command = `agentspawn import ${shellWord(shortPath(join(repository.dir, path)))} --into ${agent.name}`;
  const message = `The project's ${path} gained this line after ${asOf ? '`as-of`' : 'the split'}, so its author may have known the held-out fixes. Remove it, or take that file with its date: \`${command}\`.`;
  return [error({ file, line: bodyLine + index }, 'instructions', message)];
}
