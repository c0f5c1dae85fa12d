import { expect, test } from 'vitest';
import { openLab } from '../support/scratch.ts';

const keys = { maxTurns: 3 };

test('the result says how the trials of a subagent differ from its use', async () => {
  const { differences } = await openLab({ keys: { ...keys, permissionMode: 'bypassPermissions' } }).validate();
  expect(differences).toEqual([
    expect.stringContaining('none of your own instructions'),
    expect.stringContaining('a parent conversation words the task'),
    expect.stringContaining('Trials do not use `permissionMode: bypassPermissions`'),
  ]);
});

test('the result says that a standalone folder cannot keep maxTurns', async () => {
  const { differences } = await openLab({ brief: { target: 'standalone' }, keys }).validate();
  expect(differences).toEqual([
    expect.stringContaining('none of your own instructions'),
    expect.stringContaining('auto memory'),
    expect.stringContaining('cannot keep `maxTurns: 3`'),
  ]);
});
