// Compiles what must run on a bare clone: the hooks and bin/agentspawn. With --check, only says what is stale.
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { listEntries, readText, writeAtomic } from '../workspace/files.ts';
import { PACK } from '../workspace/paths.ts';

const hooks = listEntries(join(PACK, 'scripts/hooks/events')).map(({ name }) => ({
  source: `scripts/hooks/events/${name}`,
  output: `.claude/hooks/${name.replace(/\.ts$/, '.cjs')}`,
}));

for (const { source, output } of [...hooks, { source: 'scripts/boot/main.ts', output: 'bin/agentspawn' }]) {
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: PACK,
    entryPoints: [source],
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    write: false,
    metafile: true,
    banner: { js: `#!/usr/bin/env node\n// @generated from ${source} by \`npm run compile\`. Do not edit.` },
  });
  const foreign = Object.keys(metafile.inputs).find((input) => !/^scripts\/(workspace|hooks|boot)\//.test(input));
  if (foreign)
    throw new Error(`${source} pulls in ${foreign}. It may use only scripts/workspace and Node's built-ins.`);

  const text = outputFiles[0]?.text ?? '';
  if (readText(join(PACK, output)) === text) continue;
  if (process.argv.includes('--check')) {
    console.error(`${output} is stale. Run \`npm run compile\`.`);
    process.exitCode = 1;
  } else writeAtomic(join(PACK, output), text, 0o755);
}
