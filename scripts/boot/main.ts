import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { EXIT, explainError } from '../workspace/failure.ts';
import { runBundle } from './load.ts';
import { ensureProgram } from './program.ts';

const root = realpathSync(dirname(__dirname));

ensureProgram(root)
  .then((main) => runBundle(root, main, /^[a-z]{1,12}$/.exec(process.argv[2] ?? '')?.[0] ?? 'other'))
  .catch((error: unknown) => {
    const message = `agentspawn could not set itself up: ${explainError(error)}`;
    console.error(message);
    if (process.argv.includes('--json')) console.log(JSON.stringify({ error: message }));
    process.exitCode = EXIT.unfinished;
  });
