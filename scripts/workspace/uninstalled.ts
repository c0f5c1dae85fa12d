// What `uninstall` leaves in place of the evidence, so that `verify` can tell it from evidence that was deleted.
// It lies outside the agent's folder, which the user may remove next.
import { basename, join } from 'node:path';
import { type Agent, agentAt } from './agent.ts';
import { listEntries } from './files.ts';
import { AGENTS_FOLDER } from './paths.ts';
import { readJson } from './records.ts';
import { array, object, optional, string } from './shape.ts';
import type { Signature } from './signing.ts';

export const UNINSTALLED = '.uninstalled';

/** It is signed only when it gives files back, since only that excuses anything. */
export interface Uninstalled extends Partial<Signature> {
  /** The signature of the evidence that was removed. Empty if there was none. */
  evidence: string;
  /** The imported originals that are the user's again, relative to the workspace. */
  givenBack: string[];
}

const SHAPE = object<Uninstalled>({
  evidence: string,
  givenBack: array(string),
  signer: optional(string),
  signature: optional(string),
});

export function uninstalledPath({ workspace, name }: Agent): string {
  return join(workspace, AGENTS_FOLDER, UNINSTALLED, `${name}.json`);
}

export function readUninstalled(agent: Agent): Uninstalled | undefined {
  return readJson(uninstalledPath(agent), SHAPE);
}

export function listUninstalled(workspace: string): Agent[] {
  const entries = listEntries(join(workspace, AGENTS_FOLDER, UNINSTALLED));
  return entries.map(({ name }) => agentAt(workspace, basename(name, '.json')));
}
