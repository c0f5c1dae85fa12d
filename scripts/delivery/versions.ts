// Every version that was delivered on this machine, so that a past conversation can be traced to one of them.
import { readBrief } from '../formats/brief.ts';
import { readSnapshot } from '../formats/snapshot.ts';
import { readSource, type Source } from '../formats/source.ts';
import { type Agent, hashIdentity } from '../workspace/agent.ts';
import { installedFiles, type Receipt, readReceipt } from '../workspace/evidence.ts';
import { evidencePath } from '../workspace/evidence-file.ts';
import { statIfPresent } from '../workspace/files.ts';
import { findForm } from '../workspace/forms.ts';
import { hash, hashValue } from '../workspace/hash.ts';
import { HOSTS, type Host } from '../workspace/hosts.ts';
import { resolvePlace } from '../workspace/installs.ts';
import { readVerified, writeRecord } from '../workspace/records.ts';
import { array, literal, number, object, optional, string } from '../workspace/shape.ts';

export const VERSIONS = 'shipped/versions';

/** Codex cuts a long instruction file. */
const LONGEST_TEXT = 20_000;
/** A host fills in arguments and imports, and an install fills in its own paths. */
const REWRITTEN = /[$@]|(agent-files|skills)\//;
/** A skill's command is replaced by its output. */
const COMMAND = /!`[^`]*`|```!.*?```/gs;

export interface DeliveredVersion {
  identity: string;
  /** In ms since 1970. */
  at: number;
  /** How a host takes it in. A standalone agent is its folder's instruction file. */
  loadedAs: 'agent' | 'skill' | 'instructions';
  /** From `hashSentences`. Empty when its text is no longer known. */
  sentences: string[];
  /** The folders that it was installed in. With `host`, that is the user's, and serves every project. */
  places: { root: string; host?: Host }[];
  /** The name of the plugin that it is in. */
  plugin?: string;
}

const SHAPE = object<{ versions: DeliveredVersion[] }>({
  versions: array(
    object<DeliveredVersion>({
      identity: string,
      at: number,
      loadedAs: literal('agent', 'skill', 'instructions'),
      sentences: array(string),
      places: array(object<DeliveredVersion['places'][number]>({ root: string, host: optional(literal(...HOSTS)) })),
      plugin: optional(string),
    }),
  ),
});

/** The sentences of some instructions that every host shows the model as they were written. */
export function hashSentences(text: string, length = LONGEST_TEXT): string[] {
  const shown = text.replace(/<!--.*?-->/gs, '').replace(COMMAND, '$$');
  const whole = shown.length > length ? shown.slice(0, shown.lastIndexOf('\n', length) + 1) : shown;
  const sentences = whole.split(/\n|(?<=[.!?]) /).map((sentence) => sentence.trim());
  return [...new Set(sentences)]
    .filter((sentence) => sentence && !REWRITTEN.test(sentence))
    .map((sentence) => hash(sentence).slice(0, 12));
}

interface Delivered {
  brief: Parameters<typeof findForm>[0];
  source?: Source;
}

function toVersion(agent: Agent, { identity, at, installs }: Receipt, { brief, source }: Delivered): DeliveredVersion {
  const { isSubagent, isChosen } = findForm(brief);
  // A teammate's delivery came to this machine when git wrote its files. Evidence names no install in the home folder.
  const times = at
    ? [Date.parse(at)]
    : [...installedFiles(agent).keys(), evidencePath(agent)].flatMap((file) => statIfPresent(file)?.mtimeMs ?? []);
  return {
    identity,
    at: Math.min(Date.now(), ...times),
    loadedAs: isSubagent ? 'agent' : isChosen ? 'skill' : 'instructions',
    sentences: hashSentences(source?.definition.body ?? ''),
    places: installs.map((install) => ({ root: resolvePlace(agent, install), host: install.host })),
    plugin: installs[0]?.plugin,
  };
}

const isSame = (a: DeliveredVersion | undefined, b: DeliveredVersion): boolean =>
  a?.identity === b.identity && hashValue(a.places) === hashValue(b.places);

const readStored = (agent: Agent): DeliveredVersion[] => readVerified(agent, VERSIONS, SHAPE)?.versions ?? [];

/** An earlier release kept no list, and a teammate's delivery adds nothing to this machine's. */
function findUnlisted(agent: Agent, last?: DeliveredVersion): DeliveredVersion[] {
  const receipt = readReceipt(agent);
  // Evidence has no identity once the source was edited, which is no new delivery.
  if (!receipt || (last && !receipt.identity)) return [];
  const source = receipt.identity === hashIdentity(agent) ? readSource(agent).value : undefined;
  const snapshot = readSnapshot(agent);
  const brief = snapshot?.brief ?? readBrief(agent).value;
  const version = brief && toVersion(agent, receipt, { brief, source: snapshot?.source ?? source });
  return version && !isSame(last, version) ? [version] : [];
}

/** What the record holds after a new delivery. */
export function addVersion(agent: Agent, receipt: Receipt, delivered: Delivered): { versions: DeliveredVersion[] } {
  const stored = readStored(agent);
  const earlier = [...stored, ...findUnlisted(agent, stored.at(-1))];
  const version = toVersion(agent, receipt, delivered);
  return { versions: isSame(earlier.at(-1), version) ? earlier : [...earlier, version] };
}

/** Adds the installed version if the list lacks it. The oldest comes first. */
export function updateVersions(agent: Agent): DeliveredVersion[] {
  const stored = readStored(agent);
  const versions = [...stored, ...findUnlisted(agent, stored.at(-1))];
  if (versions.length > stored.length) writeRecord(agent, VERSIONS, { versions });
  return versions;
}
