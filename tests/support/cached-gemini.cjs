// Starts the installed Gemini CLI from V8's stored code, since most of each start goes on compiling its 25 MB.
// Node 20 can store the code of a script but not of a module, so its modules are joined into one script first.
const { createHash } = require('node:crypto');
const { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { dirname, join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

const ENTRY = realpathSync(join(__dirname, '../node_modules/.bin/gemini'));
const { version } = require('../node_modules/@google/gemini-cli/package.json');
const RECIPE = createHash('sha256').update(readFileSync(__filename)).digest('hex').slice(0, 8);
const SCRIPT = join(__dirname, `../node_modules/.cache/gemini-${version}-${RECIPE}.js`);
const CODE = `${SCRIPT}.${process.version}.cache`;

function writeAtomic(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.${process.pid}`, content);
  renameSync(`${file}.${process.pid}`, file);
}

/** A script cannot import, so whatever is not one of Gemini's own files is required. */
const requirePackages = {
  name: 'require-packages',
  setup(build) {
    build.onResolve({ filter: /^[^./]/ }, ({ path, kind }) =>
      kind === 'require-call' ? { path, external: true } : { path, namespace: 'package' },
    );
    build.onLoad({ filter: /./, namespace: 'package' }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
  },
};

/** Does nothing when the script is already there. */
async function joinModules() {
  if (existsSync(SCRIPT)) return;
  const { outputFiles } = await require('esbuild').build({
    entryPoints: [ENTRY],
    bundle: true,
    write: false,
    // Only this format keeps `await` at the top level.
    format: 'esm',
    platform: 'node',
    minifyWhitespace: true,
    legalComments: 'none',
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'importMetaUrl' },
    plugins: [requirePackages],
    logLevel: 'error',
  });
  const toEscape = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const body = outputFiles[0].text.replace(/^#!.*/, '').replace(/[\u0080-\uffff]/g, toEscape);
  writeAtomic(SCRIPT, `(async function (require, importMetaUrl) {'use strict';${body}\n})`);
}

async function main() {
  await joinModules();
  const cachedData = existsSync(CODE) ? readFileSync(CODE) : undefined;
  const script = new Script(readFileSync(SCRIPT, 'latin1'), { filename: SCRIPT, cachedData });
  // V8 stores only what has run, so a start that just prints the version is not the one to keep.
  if ((!cachedData || script.cachedDataRejected) && !process.argv.includes('--version'))
    process.on('exit', (code) => code === 0 && writeAtomic(CODE, script.createCachedData()));
  process.argv[1] = ENTRY;
  await script.runInThisContext()(createRequire(ENTRY), pathToFileURL(ENTRY).href);
}

if (require.main === module) main();
else module.exports = { joinModules };
