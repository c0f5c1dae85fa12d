// Makes the fixtures in a163897/ with a checkout of that commit, the real claude and the scripted model:
//   npx tsx tests/compat/record.ts <checkout> && npx biome format --write tests/compat
// The sealing key among the files was made for this workspace, and protects nothing.
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { listFiles } from '../../scripts/workspace/files.ts';
import { succeed } from '../support/greeter.ts';
import { connect } from '../support/mcp.ts';
import { put } from '../support/pack.ts';
import { openSandbox } from '../support/sandbox.ts';
import { FAILING, listUsage, putAgents, respond, runCommands, SESSIONS } from './scenario.ts';
import { failureFolder, fixturePath, STATE, unpack } from './stored.ts';

const checkout = resolve(process.argv[2]);

async function withReleased(work) {
  const box = Object.assign(await openSandbox(), { bin: join(checkout, 'bin/agentspawn') });
  return work(box).finally(box.close);
}

const save = (name, data) => put(fileURLToPath(fixturePath(name)), JSON.stringify(data, null, 2));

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

async function recordWorkspace(box) {
  putAgents(box);
  box.model.respond = respond;
  for (const command of ['approve greeter', 'validate greeter', 'deliver greeter', 'approve grump'])
    await succeed(box, command);
  await box.agentspawn('validate grump --no-baseline');
  await (await connect(box, SESSIONS)).run('greeter', 'My name is Ada.', { session_id: 'demo' });

  const paths = [...listFiles(box.root, 'my factory'), ...listFiles(box.root, 'shop'), `${STATE}/key`];
  const files = paths.filter((path) => !path.endsWith('.html')).map((path) => [path, box.read(`../${path}`)]);
  save('workspace', { files: Object.fromEntries(files), failures: readFailures(box) });
}

async function recordInterface(box) {
  const { createProgram } = await import(join(checkout, 'scripts/cli/program.ts'));
  save('interface', { usage: listUsage(createProgram()), answers: await runCommands(unpack(box)) });
}

withReleased(recordWorkspace).then(() => withReleased(recordInterface));
