import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { decode } from '../../../scripts/workspace/encoding.ts';
import { listFiles } from '../../../scripts/workspace/files.ts';
import { definitionOf, succeed } from '../../support/greeter.ts';
import { git } from '../../support/pack.ts';
import { STATE } from '../fixtures.ts';
import {
  createResponder,
  NAMES,
  putAgents,
  putTable,
  ROUTER_PROMPT,
  runCommands,
  TABLES,
  validationOf,
} from './scenario.ts';
import { projectNoteOf, stateFolderOf, unpack } from './stored.ts';

const HELD_OUT = 20;

function readFiles(box, folder, paths = listFiles(folder)) {
  const files = paths.map((path) => {
    const bytes = readFileSync(join(folder, path));
    assert(!(decode(bytes) ?? bytes).includes(basename(box.root)), `${path} names the sandbox.`);
    return [path, isUtf8(bytes) ? bytes.toString() : { base64: bytes.toString('base64') }];
  });
  return Object.fromEntries(files);
}

function readWorkspace(box) {
  const listOthers = (...flags) =>
    git(box.workspace, 'ls-files', '--others', '--exclude-standard', ...flags).split('\n');
  const state = join(box.root, STATE);
  return {
    committed: readFiles(box, box.workspace, listOthers()),
    ignored: readFiles(
      box,
      box.workspace,
      listOthers('--ignored').filter((path) => !path.endsWith('.html') && path !== projectNoteOf(box)),
    ),
    state: readFiles(
      box,
      state,
      listFiles(state).filter((path) => !path.startsWith('agents/')),
    ),
    stateByAgent: Object.fromEntries(NAMES.map((name) => [name, readFiles(box, stateFolderOf(box, name))])),
  };
}

export async function recordWorkspace(box) {
  git(box.workspace, 'init');
  putAgents(box);
  for (const [name, rows] of Object.entries(TABLES)) {
    putTable(box, name, rows);
    const percent = Math.round((100 * HELD_OUT) / rows.length);
    const flags = `--input Message --label Queue --held-out ${percent} --json`;
    assert.equal((await succeed(box, `examples ${name} ../tables/${name}.csv ${flags}`)).json.heldOut, HELD_OUT);
  }
  box.model.respond = createResponder(box);
  for (const name of NAMES) await succeed(box, `approve ${name}`);

  const { json } = await box.agentspawn('validate router --no-baseline --json');
  assert.equal(json.exam?.passed, 15);
  box.put('generated-agents/router/agent.md', definitionOf('router', {}, ROUTER_PROMPT));
  await succeed(box, 'validate router --practice');

  const results = {};
  for (const name of NAMES) {
    const { verdict, passRate, exam } = (await succeed(box, `${validationOf(name)} --json`)).json;
    results[name] = { verdict, passRate, exam };
    await succeed(box, `deliver ${name}`);
  }
  const votes = box.model.requests.filter(({ schema }) => schema);
  assert.equal(votes.length, HELD_OUT + 2 * 2);
  return { results, ...readWorkspace(box) };
}

export const recordAnswers = (box) => runCommands(unpack(box));
