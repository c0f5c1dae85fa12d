// npm run live: one agent from approval to delivery, in the real Claude Code, with a small model on this machine.
import { once } from 'node:events';
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CommanderError } from 'commander';
import { interruption } from '../scripts/cli/signals.ts';
import { BRIEF } from '../scripts/workspace/agent.ts';
import { EXIT, errorMessage, Failure } from '../scripts/workspace/failure.ts';
import { shellWord } from '../scripts/workspace/text.ts';
import { downloadModel, locateModel, type Model, needsDownload } from './model.ts';
import { type Options, parseOptions } from './options.ts';
import { findMissing, type Program } from './requirements.ts';
import { withServer } from './server.ts';
import { buildVariables, type Variables, validateAndDeliver } from './workspace.ts';

async function requireInputs({ agent, serve }: Options, model: Model): Promise<void> {
  const programs: Program[] = ['llama-server'];
  if (!serve) programs.push('claude');
  if (needsDownload(model)) programs.push('python3');
  const problems = await findMissing(programs);
  if (!model.hubName && !existsSync(model.file)) problems.push(`${model.file} does not exist. Check --model.`);
  if (!serve && !existsSync(join(agent, BRIEF))) problems.push(`${agent} has no ${BRIEF}. Check --agent.`);
  if (problems.length > 0) throw new Failure('usage', problems.join('\n'));
}

async function serve(variables: Variables, signal: AbortSignal): Promise<never> {
  for (const [name, value] of Object.entries(variables)) console.log(`export ${name}=${shellWord(value)}`);
  console.error('Paste those lines into another terminal. Ctrl-C stops the server.');
  if (!signal.aborted) await once(signal, 'abort');
  throw signal.reason;
}

async function live(interrupted: AbortSignal): Promise<number> {
  // npm runs a script in the package's folder, and says here where the user was.
  const cwd = process.env.INIT_CWD ?? process.cwd();
  const options = parseOptions(process.argv.slice(2), cwd);
  const model = locateModel(options.model, cwd, process.env);
  await requireInputs(options, model);
  if (needsDownload(model)) {
    console.error(`Downloading and converting ${model.hubName}, once.`);
    await downloadModel(model, interrupted);
  }

  console.error(`Starting llama-server on ${model.file}`);
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'agentspawn-live-')));
  try {
    return await withServer({ ...options, file: model.file, dir, signal: interrupted }, (url, signal) => {
      const variables = buildVariables(url, model.file);
      return options.serve ? serve(variables, signal) : validateAndDeliver(dir, options.agent, variables, signal);
    });
  } finally {
    if (existsSync(join(dir, 'workspace'))) console.error(`\nNothing was paid for. This run's files are in ${dir}`);
    else rmSync(dir, { recursive: true });
  }
}

const interrupted = interruption();
process.exitCode = await live(interrupted).catch((error: unknown) => {
  if (error instanceof CommanderError) return error.exitCode && EXIT.usage;
  console.error(interrupted.aborted ? 'Stopped.' : errorMessage(error));
  return error instanceof Failure ? EXIT[error.kind] : EXIT.unfinished;
});
