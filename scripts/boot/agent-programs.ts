// The programs that are installed with an agent. Each is one file that needs only Node.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadEsbuild } from './esbuild.ts';

/** Each starts at `scripts/NAME/main.ts`. */
export const PROGRAM_NAMES = ['guard', 'finder', 'lookup'] as const;

export type ProgramName = (typeof PROGRAM_NAMES)[number];

function readLicence(folder: string): string {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file to install with it.`);
  return `${name} ${version}\n\n${readFileSync(join(folder, file), 'utf8').trim()}`;
}

/** The same bytes on every machine and in every folder, because receipts and stored trials go by them. */
export function bundleProgram(root: string, name: ProgramName): string {
  const { buildSync } = loadEsbuild(root);
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: root,
    entryPoints: [`scripts/${name}/main.ts`],
    bundle: true,
    // This also drops the comments that name each source's path.
    minify: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    // esbuild would read tsconfig.json in a clone, and not below node_modules.
    tsconfigRaw: { compilerOptions: { alwaysStrict: true, useDefineForClassFields: true } },
    write: false,
    metafile: true,
    logLevel: 'silent',
  });
  const packages = Object.keys(metafile.inputs).flatMap((input) => findPackage(input) ?? []);
  const licences = [...new Set(packages)].map((folder) => readLicence(join(root, folder))).sort();
  const notice = [
    `The ${name} of an agent, built by agentspawn (MIT). It runs only while it is unchanged.`,
    ...licences,
  ];
  return `/*\n${notice.join('\n\n')}\n*/\n${outputFiles[0]?.text}`.replaceAll('\r\n', '\n');
}

/** The folder of the package that an input belongs to. In an installed pack, that may be a folder beside its own. */
function findPackage(input: string): string | undefined {
  return /^(?:.*node_modules\/|(?:\.\.\/)+)(?:@[^/]+\/)?[^/]+/.exec(input)?.[0];
}
