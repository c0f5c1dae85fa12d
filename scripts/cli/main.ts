import { CommanderError } from 'commander';
import { listJournalFolders, recover } from '../delivery/journal.ts';
import { errorCode, explainError, Failure } from '../workspace/failure.ts';
import { currentWorkspace } from '../workspace/paths.ts';
import { crash, note, print, printFailure } from './answer.ts';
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

/** What cannot be recovered does not stop a command that has no need of it. */
async function recoverWorkspace(): Promise<void> {
  try {
    for (const dir of listJournalFolders(currentWorkspace())) (await recover(dir)).forEach(note);
  } catch (error) {
    note(`Warning: an interrupted change could not be undone: ${explainError(error)}`);
  }
}

recoverWorkspace()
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
