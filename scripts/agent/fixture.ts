import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { HELD_OUT, PRACTICE } from '../dataset/examples.ts';
import { cleanPath, leavesFolder } from '../formats/checks.ts';
import { error, type FileFinding, type Loaded } from '../formats/finding.ts';
import type { Suite } from '../formats/suite.ts';
import { type Agent, isRowFilesPath, listEvalFiles } from '../workspace/agent.ts';
import { ifPresent, listFiles } from '../workspace/files.ts';
import { hashFile } from '../workspace/hash.ts';

const MAX_BYTES = 200 * 1024 * 1024;

/** The folder that is copied into each trial. A suite without one has no files. */
export interface Fixture {
  dir: string;
  files: string[];
}

/** A copy of the example rows, under any name, would let a trial look up its answer. */
function findCopiedRows(agent: Agent, { dir, files }: Fixture): FileFinding[] {
  if (!existsSync(join(agent.dir, HELD_OUT))) return [];
  return [HELD_OUT, PRACTICE].flatMap((path) => {
    const original = join(agent.dir, path);
    const size = ifPresent(() => statSync(original))?.size;
    const message = `This is a copy of ${path}, and every trial could read it. Take it out of the fixture.`;
    return files
      .map((file) => join(dir, file))
      .filter((file) => lstatSync(file).size === size && hashFile(file) === hashFile(original))
      .map((file) => error({ file, line: 1 }, 'fixture', message));
  });
}

export function readFixture(agent: Agent, suite: Suite): Loaded<Fixture> {
  const evals = join(agent.dir, 'evals');
  const place = suite.fixture?.place ?? { file: suite.file, line: 1 };
  const refuse = (message: string, rule = 'fixture'): Loaded<Fixture> => ({ findings: [error(place, rule, message)] });

  const known = new Map(listEvalFiles(agent).map((path) => [path, lstatSync(`${agent.dir}/${path}`)]));
  const bytes = [...known.values()].reduce((sum, { size }) => sum + size, 0);
  if (bytes > MAX_BYTES)
    return refuse('The fixtures are over the limit of 200 MB. Keep only what the cases read.', 'too-large');
  if (!suite.fixture) return { value: { dir: evals, files: [] }, findings: [] };

  const path = cleanPath(suite.fixture.path);
  if (leavesFolder(suite.fixture.path) || path === '.') {
    return refuse(`The fixture "${suite.fixture.path}" is not a folder under evals/. Name one such as fixtures/repo.`);
  }
  if (isRowFilesPath(`evals/${path}`))
    return refuse(`evals/${path} is where the files of rows go. Keep the fixture in a folder of another name.`);
  const dir = join(evals, path);
  if (!ifPresent(() => statSync(dir))?.isDirectory())
    return refuse(`There is no folder evals/${path}. Create it, or fix the path.`);
  if (realpathSync(dir) !== join(realpathSync(evals), path))
    return refuse(`evals/${path} is behind a link. Copy the files in.`);

  const files = listFiles(dir);
  const findings = files
    .filter((file) => (known.get(`evals/${path}/${file}`) ?? lstatSync(join(dir, file))).isSymbolicLink())
    .map((file) =>
      error(
        { file: join(dir, file), line: 1 },
        'link',
        'A link could lead out of the trial. Put a copy of the file here.',
      ),
    );
  return { value: { dir, files }, findings: [...findings, ...findCopiedRows(agent, { dir, files })] };
}
