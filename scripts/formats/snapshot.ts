// The brief and source as they were last delivered, so that an edit can be compared with them.

import { join } from 'node:path';
import { type Agent, BRIEF } from '../workspace/agent.ts';
import { readNewerEvidence } from '../workspace/evidence.ts';
import { readText } from '../workspace/files.ts';
import { readVerified } from '../workspace/records.ts';
import { array, boolean, object, string } from '../workspace/shape.ts';
import { type Brief, parseBrief } from './brief.ts';
import { parseSource, type Source } from './source.ts';

export const SNAPSHOT = 'shipped/source';

interface Snapshot {
  brief: string;
  /** `content` is in base64. */
  files: { path: string; content: string; executable: boolean }[];
}

const SHAPE = object<Snapshot>({
  brief: string,
  files: array(object({ path: string, content: string, executable: boolean })),
});

export function takeSnapshot(agent: Agent, { files }: Source): Snapshot {
  return {
    brief: readText(join(agent.dir, BRIEF)) ?? '',
    files: files.map(({ path, content, executable = false }) => ({
      path,
      content: content.toString('base64'),
      executable,
    })),
  };
}

/** Nothing once a teammate has delivered since: this machine's copy is then of an earlier version. */
export function readSnapshot(agent: Agent): { brief: Brief; source: Source } | undefined {
  const snapshot = readVerified(agent, SNAPSHOT, SHAPE);
  if (!snapshot || readNewerEvidence(agent)) return undefined;
  const files = snapshot.files.map((file) => ({ ...file, content: Buffer.from(file.content, 'base64') }));
  const [brief, source] = [parseBrief(BRIEF, snapshot.brief, agent.name).value, parseSource(agent.dir, files).value];
  return brief && source && { brief, source };
}
