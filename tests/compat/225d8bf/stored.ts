// Unpacks the workspace that record.ts made. Two things in it name the folder where it was made, and are moved here by
// the released rules, spelled out so that a change to today's code cannot move them too.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { git, put } from '../../support/pack.ts';
import { readFixture, STATE } from '../fixtures.ts';

const hash = (text, length) => createHash('sha256').update(text).digest('hex').slice(0, length);

export const stateFolderOf = (box, name) =>
  join(box.root, STATE, 'agents', hash(box.path(`generated-agents/${name}`), 24));
export const projectNoteOf = (box) => `generated-agents/.agentspawn/projects/${hash(box.workspace, 16)}`;

/** A file is its text, or `{ base64 }`. */
function putFiles(folder, files) {
  for (const [path, content] of Object.entries(files))
    put(join(folder, path), typeof content === 'string' ? content : Buffer.from(content.base64, 'base64'));
}

/** What a teammate gets from git. */
export function unpackClone(box) {
  putFiles(box.workspace, readFixture('225d8bf', 'workspace').committed);
  git(box.workspace, 'init');
  git(box.workspace, 'add', '--all');
  git(box.workspace, 'commit', '--message=Deliver');
  return box;
}

/** What the author has: that, the ignored files and the state folder. */
export function unpack(box) {
  const { ignored, state, stateByAgent } = readFixture('225d8bf', 'workspace');
  putFiles(unpackClone(box).workspace, ignored);
  box.put(projectNoteOf(box), box.workspace);
  putFiles(join(box.root, STATE), state);
  for (const [name, files] of Object.entries(stateByAgent)) putFiles(stateFolderOf(box, name), files);
  return box;
}
