import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { listFiles } from '../../../scripts/workspace/files.ts';
import { succeed } from '../../support/greeter.ts';
import { connect } from '../../support/mcp.ts';
import { STATE } from '../fixtures.ts';
import { FAILING, putAgents, respond, runCommands, SESSIONS } from './scenario.ts';
import { failureFolder, unpack } from './stored.ts';

/** A note's folder is a hash, so this finds what went into it. */
function readFailures(box) {
  const keys = readdirSync(box.path('generated-agents/grump/.agentspawn/runs'));
  return keys
    .flatMap((key) => Object.values(FAILING).map((check) => ({ key, checks: [`1 ${check}`] })))
    .filter((failure) => existsSync(failureFolder(box, failure)))
    .map((failure) => {
      const [trial] = readdirSync(failureFolder(box, failure));
      return { ...failure, trial, note: box.read(join(failureFolder(box, failure), trial)) };
    });
}

export async function recordWorkspace(box) {
  putAgents(box);
  box.model.respond = respond;
  for (const command of ['approve greeter', 'validate greeter', 'deliver greeter', 'approve grump'])
    await succeed(box, command);
  await box.agentspawn('validate grump --no-baseline');
  await (await connect(box, SESSIONS)).run('greeter', 'My name is Ada.', { session_id: 'demo' });

  const paths = [...listFiles(box.root, 'my factory'), ...listFiles(box.root, 'shop'), `${STATE}/key`];
  const files = paths.filter((path) => !path.endsWith('.html')).map((path) => [path, box.read(`../${path}`)]);
  return { files: Object.fromEntries(files), failures: readFailures(box) };
}

export const recordAnswers = (box) => runCommands(unpack(box));
