import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { EXIT, messageOf } from '../workspace/failure.ts';
import { ensureProgram } from './program.ts';

ensureProgram(realpathSync(dirname(__dirname)))
  .then((main) => import(pathToFileURL(main).href))
  .catch((error: unknown) => {
    const message = `agentspawn could not set itself up: ${messageOf(error)}`;
    console.error(message);
    if (process.argv.includes('--json')) console.log(JSON.stringify({ error: message }));
    process.exitCode = EXIT.unfinished;
  });
