import { CommanderError } from 'commander';
import { Failure } from '../workspace/failure.ts';
import { print, printFailure } from './answer.ts';
import { createProgram } from './program.ts';

const args = process.argv.slice(2);
const asJson = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined).includes('--json');

// A reader that has seen enough, such as `head`, is no fault of ours.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

createProgram((answer) => print(answer, asJson))
  .parseAsync(args, { from: 'user' })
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
