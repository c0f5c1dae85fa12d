// Unpacks the workspace that record.ts made. Two things in it name the folder where it was made, and are moved here by
// the released rules, spelled out so that a change to today's code cannot move them too.
import { createHash, createHmac } from 'node:crypto';
import { join } from 'node:path';
import { put } from '../../support/pack.ts';
import { readFixture, STATE } from '../fixtures.ts';

const RECEIPT = 'generated-agents/greeter/.agentspawn/receipt.json';

export function failureFolder(box, { key, checks }) {
  const name = createHash('sha256').update(JSON.stringify([box.path('generated-agents/grump'), key, checks]));
  return join(box.root, STATE, 'failures', name.digest('hex').slice(0, 24));
}

function moveReceipt(box) {
  const { seal: _, ...content } = JSON.parse(box.read(RECEIPT));
  content.data.installs[0].root = box.path('../shop');
  const seal = createHmac('sha256', box.read(join(box.root, STATE, 'key'))).update(JSON.stringify(content));
  box.put(RECEIPT, { ...content, seal: seal.digest('hex') });
}

export function unpack(box) {
  const { files, failures } = readFixture('a163897', 'workspace');
  for (const [path, text] of Object.entries(files)) put(join(box.root, path), text);
  for (const failure of failures) put(join(failureFolder(box, failure), failure.trial), failure.note);
  moveReceipt(box);
  return box;
}
