// Makes a release's fixtures with a checkout of that commit, the real claude and the scripted model:
//   npx tsx tests/compat/record.ts <release> <checkout> && npx biome format --write tests/compat
// The keys among the files were made for these workspaces, and protect nothing.
import { join, resolve } from 'node:path';
import { put } from '../support/pack.ts';
import { openSandbox } from '../support/sandbox.ts';
import * as second from './225d8bf/record.ts';
import * as first from './a163897/record.ts';
import { fixturePath } from './fixtures.ts';
import { listUsage } from './interface.ts';

const RECORDERS = { a163897: first, '225d8bf': second };

async function record(release, checkout) {
  const { recordWorkspace, recordAnswers } = RECORDERS[release];
  const save = (name, data) => put(fixturePath(release, name), JSON.stringify(data, null, 2));
  async function withReleased(work) {
    const box = Object.assign(await openSandbox(), { bin: join(checkout, 'bin/agentspawn') });
    return work(box).finally(box.close);
  }

  save('workspace', await withReleased(recordWorkspace));
  const { createProgram } = await import(join(checkout, 'scripts/cli/program.ts'));
  save('interface', { usage: listUsage(createProgram()), answers: await withReleased(recordAnswers) });
}

const [release, checkout] = process.argv.slice(2);
if (!(release in RECORDERS) || !checkout)
  throw new Error(`Give ${Object.keys(RECORDERS).join(' or ')}, and a checkout of it.`);
record(release, resolve(checkout));
