// Compiles what must work on a bare clone: the hooks, bin/agentspawn, and the library's loader and declarations.
// With --check, only says what is stale.
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { listEntries, readText, writeAtomic } from '../workspace/files.ts';
import { PACK } from '../workspace/paths.ts';

interface Generated {
  output: string;
  text: string;
  mode?: number;
}

const describeOrigin = (source: string): string => `// @generated from ${source} by \`npm run compile\`. Do not edit.`;

const listNames = (folder: string): string[] =>
  listEntries(join(PACK, folder)).map(({ name }) => name.replace(/\.ts$/, ''));

function bundle(source: string): string {
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: PACK,
    entryPoints: [source],
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    write: false,
    metafile: true,
    banner: { js: describeOrigin(source) },
  });
  const foreign = Object.keys(metafile.inputs).find((input) => !/^scripts\/(workspace|hooks|boot)\//.test(input));
  if (foreign)
    throw new Error(`${source} pulls in ${foreign}. It may use only scripts/workspace and Node's built-ins.`);
  return outputFiles[0]?.text ?? '';
}

function compileProgram(source: string, output: string): Generated {
  return { output, text: `#!/usr/bin/env node\n${bundle(source)}`, mode: 0o755 };
}

/** A file that holds only types is its own declaration. */
function declareTypes(name: string): Generated {
  const source = `scripts/public/${name}.ts`;
  const types = readText(join(PACK, source))?.replaceAll(".ts';", ".js';");
  return { output: `lib/${name}.d.ts`, text: `${describeOrigin(source)}\n${types}` };
}

function declareIndex(names: string[]): Generated {
  const lines = [
    describeOrigin('scripts/public'),
    ...names.map((name) => `export * from './${name}.js';`),
    "export declare const openWorkspace: import('./workspace.js').OpenWorkspace;",
    "// For a project that has neither Node's types nor the DOM's.",
    'declare global {\n  interface AbortSignal {}\n}\n',
  ];
  return { output: 'lib/index.d.ts', text: lines.join('\n') };
}

const generated: Generated[] = [
  ...listNames('scripts/hooks/events').map((name) =>
    compileProgram(`scripts/hooks/events/${name}.ts`, `.claude/hooks/${name}.cjs`),
  ),
  compileProgram('scripts/boot/main.ts', 'bin/agentspawn'),
  { output: 'lib/index.js', text: bundle('scripts/boot/library.ts') },
  ...listNames('scripts/public').map(declareTypes),
  declareIndex(listNames('scripts/public')),
];

for (const { output, text, mode } of generated) {
  if (readText(join(PACK, output)) === text) continue;
  if (process.argv.includes('--check')) {
    console.error(`${output} is stale. Run \`npm run compile\`.`);
    process.exitCode = 1;
  } else writeAtomic(join(PACK, output), text, mode);
}
