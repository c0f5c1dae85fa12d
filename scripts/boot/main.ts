import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { EXIT } from '../workspace/failure.ts';
import { runCommand } from './load.ts';
import { describeSetUpFailure, ensureProgram, SERVER } from './program.ts';

const root = realpathSync(dirname(__dirname));

function start(main: string): Promise<void> {
  const args = process.argv.slice(2);
  if (args.join(' ') === 'mcp') return runCommand(root, join(dirname(main), SERVER), 'mcp-server');
  return runCommand(root, main, /^[a-z]{1,12}$/.exec(args[0] ?? '')?.[0] ?? 'other');
}

ensureProgram(root, console.error)
  .then(start)
  .catch((error: unknown) => {
    const message = describeSetUpFailure(error);
    console.error(message);
    if (process.argv.includes('--json')) console.log(JSON.stringify({ error: message }));
    process.exitCode = EXIT.unfinished;
  });
