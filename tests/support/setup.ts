// The real executor on files in memory, for what needs a set-up and no model.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { BlobStore } from '../../scripts/evals/store/blobs.ts';
import { CliExecutor } from '../../scripts/executor/cli-executor.ts';
import { openFolder } from '../../scripts/workspace/storage.ts';

/** Each call is as a new command: it shares only the cache on disk. */
export function openExecutor(root, options = {}) {
  const workspace = join(root, 'workspace');
  mkdirSync(workspace, { recursive: true });
  const blobs = new BlobStore(openFolder(join(workspace, 'records')));
  const executor = new CliExecutor(workspace, blobs, options);
  const toTree = (files) =>
    blobs.addAll(Object.entries<string>(files).map(([path, text]) => ({ path, content: Buffer.from(text) })));

  /** Runs `command` as a check does, on `files` with the agent's `changes`. */
  function check(setup, files, command, { changes = {}, signal = new AbortController().signal, ...more } = {}) {
    const spec = { command: setup, network: [], tree: toTree(files), ...more };
    return executor.runCommand({ command, setup: spec, tree: toTree({ ...files, ...changes }), trial: {} }, signal);
  }
  return { executor, blobs, toTree, check };
}
