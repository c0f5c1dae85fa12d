// The brief and source as they were last delivered, so that an edit can be compared with them.

import { join } from 'node:path';
import { type Agent, agentAt, BRIEF, listRowFiles, PRACTICE } from '../workspace/agent.ts';
import { readNewerEvidence } from '../workspace/evidence.ts';
import { ifPresent, readText } from '../workspace/files.ts';
import { hash } from '../workspace/hash.ts';
import { readVerified } from '../workspace/records.ts';
import { array, boolean, object, optional, record, string } from '../workspace/shape.ts';
import { type Brief, parseBrief } from './brief.ts';
import { type FileContent, parseSource, readFileContent, type Source } from './source.ts';

export const SNAPSHOT = 'shipped/source';

/** A record is copied several times as it is sealed, so it holds only the hash of a file larger than this. */
const MAX_COPIED_BYTES = 10 * 1024 * 1024;

interface SavedFile {
  path: string;
  /** In base64. Empty when there is a `hash`. */
  content: string;
  hash?: string;
  executable: boolean;
}

interface SavedAgent {
  brief: string;
  files: SavedFile[];
  /** The rows that it looked up. */
  practice?: SavedFile;
}

interface Snapshot extends SavedAgent {
  /** The agents that it uses, by name. */
  used?: Record<string, SavedAgent>;
}

export interface ShippedAgent {
  brief: Brief;
  source: Source;
  practice?: Buffer;
}

const SAVED_FILE = object<SavedFile>({ path: string, content: string, hash: optional(string), executable: boolean });
const FIELDS = { brief: string, files: array(SAVED_FILE), practice: optional(SAVED_FILE) };
const SHAPE = object<Snapshot>({ ...FIELDS, used: optional(record(object<SavedAgent>(FIELDS))) });

function saveFile({ path, content, executable = false }: FileContent): SavedFile {
  return content.length > MAX_COPIED_BYTES
    ? { path, content: '', hash: hash(content), executable }
    : { path, content: content.toString('base64'), executable };
}

/** A large file is taken from the present source, if it is still there unchanged. */
function restoreFile(agent: Agent, { path, content, hash: digest, executable }: SavedFile): FileContent | undefined {
  if (digest === undefined) return { path, content: Buffer.from(content, 'base64'), executable };
  const present = ifPresent(() => readFileContent(agent.dir, path).content);
  return present && hash(present) === digest ? { path, content: present, executable } : undefined;
}

function saveAgent(agent: Agent, { files }: Source): SavedAgent {
  const practice = listRowFiles(agent).includes(PRACTICE) ? saveFile(readFileContent(agent.dir, PRACTICE)) : undefined;
  return { brief: readText(join(agent.dir, BRIEF)) ?? '', files: files.map(saveFile), practice };
}

export function takeSnapshot(agent: Agent, source: Source, used?: { agent: Agent; source: Source }[]): Snapshot {
  const saved = used?.map((one) => [one.agent.name, saveAgent(one.agent, one.source)]);
  return { ...saveAgent(agent, source), ...(saved && { used: Object.fromEntries(saved) }) };
}

function restoreAgent(agent: Agent, snapshot: SavedAgent): ShippedAgent | undefined {
  const files = snapshot.files.map((file) => restoreFile(agent, file));
  if (!files.every((file) => file !== undefined)) return undefined;
  const brief = parseBrief(BRIEF, snapshot.brief, agent.name).value;
  const source = parseSource(agent.dir, files).value;
  const practice = snapshot.practice && restoreFile(agent, snapshot.practice);
  if (snapshot.practice && !practice) return undefined;
  return brief && source && { brief, source, practice: practice?.content };
}

/** Nothing once a teammate has delivered since: this machine's copy is then of an earlier version. */
export function readSnapshot(agent: Agent): (ShippedAgent & { used: ShippedAgent[] }) | undefined {
  const snapshot = readVerified(agent, SNAPSHOT, SHAPE);
  if (!snapshot || readNewerEvidence(agent)) return undefined;
  const own = restoreAgent(agent, snapshot);
  const used = Object.entries(snapshot.used ?? {}).map(([name, saved]) =>
    restoreAgent(agentAt(agent.workspace, name), saved),
  );
  return own && used.every((one) => one !== undefined) ? { ...own, used } : undefined;
}
