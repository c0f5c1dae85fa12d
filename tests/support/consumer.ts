// A user's own project, with the package installed in it.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { npmEnvironment, put, ROOT } from './pack.ts';

/** The first block of TypeScript in docs/api.md. */
export const EXAMPLE = /^```ts\n(.*?)^```/ms.exec(readFileSync(join(ROOT, 'docs/api.md'), 'utf8'))[1];

export async function openConsumer(box, ...installArgs) {
  const dir = join(box.root, 'my project');
  const project = {
    dir,
    put: (path, content) => put(join(dir, path), content),
    run: (argv, options?) => box.run(argv, { cwd: dir, ...options }),
    /** Runs one of this repository's development tools, which saves installing it. */
    runTool(name, ...args) {
      return project.run([join(ROOT, 'node_modules/.bin', name), ...args], { env: { NO_COLOR: '1' } });
    },
  };
  project.put('package.json', { name: 'my-project', type: 'module' });
  const install = await project.run(['npm', 'install', ...installArgs], { env: npmEnvironment() });
  expect(install.code, install.stderr).toBe(0);
  symlinkSync(join(ROOT, 'node_modules/vitest'), join(dir, 'node_modules/vitest'));
  return project;
}
