import { expect, test } from 'vitest';
import { findRefusal } from '../../scripts/guard/decide.ts';
import { sandbox } from '../support/scratch.ts';
import { askClient, layOutProject } from './client.ts';
import { SESSIONS } from './table.ts';

test.for(Object.keys(SESSIONS))('the guard answers as Claude Code does, or says why not: %s', async (name) => {
  const box = await sandbox();
  layOutProject(box);
  const at =
    (make) =>
    (path, ...more) =>
      make(box.path(path), ...(typeof more[0] === 'string' ? more : []));
  const { allow, deny = [], rows } = SESSIONS[name](at);
  const calls = rows.map(({ call }) => call);
  const folders = { project: box.workspace, start: box.workspace, cwd: box.workspace, home: box.home };
  const guard = calls.map((call) => findRefusal({ allow, deny }, { ...call, folders }) === undefined);
  const client = await askClient(box, { allow, deny }, calls);
  const answers = rows.map((row, index) => ({ ...row, client: client[index], guard: guard[index] }));
  const differs = (row, index) => row.client !== rows[index].client || row.guard !== rows[index].guard;
  expect(answers.filter(differs)).toEqual([]);
});
