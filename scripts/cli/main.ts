import { CommanderError } from 'commander';
import { allowGarbageLimit } from '../dataset/memory.ts';
import { recoverWorkspace } from '../delivery/journal.ts';
import { errorCode, Failure } from '../workspace/failure.ts';
import { currentWorkspace } from '../workspace/paths.ts';
import { crash, noteOnce, print, printFailure } from './answer.ts';
import { createProgram } from './program.ts';

const args = process.argv.slice(2);
const asJson = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined).includes('--json');

// A reader that has seen enough, such as `head`, is no fault of ours.
process.stderr.on('error', () => undefined);
process.stdout.on('error', (error) => {
  if (errorCode(error) === 'ENOSPC')
    crash(new Error('the disk that its output goes to is full. Free some space there.'), false);
});
process.on('uncaughtException', (error) => crash(error, asJson));
process.on('unhandledRejection', (error) => crash(error, asJson));

allowGarbageLimit();

Promise.resolve()
  .then(() => recoverWorkspace(currentWorkspace(), noteOnce))
  .then(() => createProgram((answer) => print(answer, asJson)).parseAsync(args, { from: 'user' }))
  .catch((error: unknown) => {
    if (!(error instanceof CommanderError)) printFailure(error, asJson);
    else if (error.exitCode === 0) return;
    else
      printFailure(
        new Failure(
          'usage',
          error.code === 'commander.help' ? 'Name a command.' : `${error.message} See \`agentspawn --help\`.`,
        ),
        asJson,
      );
  });
