import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { EXIT } from '../workspace/failure.ts';
import { runCommand } from './load.ts';
import { describeSetUpFailure, ensureProgram } from './program.ts';

const root = realpathSync(dirname(__dirname));

ensureProgram(root, console.error)
  .then((main) => runCommand(root, main, /^[a-z]{1,12}$/.exec(process.argv[2] ?? '')?.[0] ?? 'other'))
  .catch((error: unknown) => {
    const message = describeSetUpFailure(error);
    console.error(message);
    if (process.argv.includes('--json')) console.log(JSON.stringify({ error: message }));
    process.exitCode = EXIT.unfinished;
  });
