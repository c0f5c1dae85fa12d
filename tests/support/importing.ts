import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { importPath } from '../../scripts/cli/commands/import.ts';
import { readSuite } from '../../scripts/formats/suite.ts';
import { put } from './pack.ts';
import { openLab } from './scratch.ts';

/** A lab in which `import` runs in this process. Paths are relative to the workspace. */
export function openImportLab(files = {}, options = {}) {
  const lab = openLab(options);
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(lab.root);
  onTestFinished(() => cwd.mockRestore());
  const write = (path, content) => put(join(lab.root, path), content);
  for (const [path, content] of Object.entries(files)) write(path, content);
  const run = async (path, more = {}) => (await importPath(path, more)).json;
  return Object.assign(lab, {
    write,
    run,
    text: (path) => readFileSync(join(lab.root, path), 'utf8'),
    /** The result, with each new case's prompt, files and checks. */
    async into(path) {
      const { json, exit } = await importPath(path, { into: 'greeter' });
      const cases = readSuite(lab.agent)
        .value.cases.filter(({ id }) => json.added.includes(id))
        .map(({ kind, mocks, files, turns: [{ prompt, checks }] }) => ({
          kind,
          mocks,
          prompt,
          files,
          checks,
          texts: checks.map(({ text }) => text),
        }));
      return { ...json, exit, cases };
    },
  });
}
