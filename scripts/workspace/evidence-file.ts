// evidence.json: what a delivery rested on, signed, to be committed beside the agent.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from './agent.ts';
import type { Hashes } from './checkout.ts';
import { ifPresent, readText } from './files.ts';
import type { Install } from './installs.ts';
import { APPROVAL, type Approval, INSTALL, type PortableVerdict, VERDICT_FIELDS } from './local-records.ts';
import { FORMAT, parseObject } from './records.ts';
import { array, fits, literal, number, object, optional, record, string, unknown } from './shape.ts';
import { hasValidSignature, readTrustedKeys, type Signature } from './signing.ts';

export const EVIDENCE = 'evidence.json';
export const EVIDENCE_KIND = 'agentspawn-evidence';

export interface HostEvidence extends PortableVerdict {
  /** The grades that another machine can reuse. Only the evals read them. */
  results?: unknown;
}

export interface EvidenceContent {
  kind: typeof EVIDENCE_KIND;
  format: number;
  agent: string;
  /** The brief, the source and evals/. */
  files: Hashes;
  /** Those inside the checkout. */
  installs: Install[];
  /** Where else it was installed, in words. */
  installedOutside: string[];
  /** A plugin outside the checkout, which is verified wherever its folder is present. */
  outsidePlugin?: Install;
  manuals: Hashes;
  approval: Approval;
  verdicts: HostEvidence[];
}

export type Evidence = EvidenceContent & Signature;

const SHAPE = object<Evidence>({
  kind: literal(EVIDENCE_KIND),
  format: number,
  agent: string,
  files: record(string),
  installs: array(INSTALL),
  installedOutside: array(string),
  outsidePlugin: optional(INSTALL),
  manuals: record(string),
  approval: APPROVAL,
  verdicts: array(object<HostEvidence>({ ...VERDICT_FIELDS, results: optional(unknown) })),
  signer: string,
  signature: string,
});

/** `foreign` is somebody's own file of that name, and `copied` is another agent's evidence. */
export type OpenedEvidence =
  | { state: 'missing' | 'foreign' | 'newer' | 'edited' }
  | { state: 'copied' | 'untrusted' | 'trusted'; evidence: Evidence };

export const evidencePath = (agent: Agent): string => join(agent.dir, EVIDENCE);

export function parseEvidence(text: string): Evidence | 'foreign' | 'newer' | 'edited' {
  if (!text.includes(EVIDENCE_KIND)) return 'foreign';
  const value = parseObject(text);
  if (Number(value?.format) > FORMAT) return 'newer';
  return fits(SHAPE, value) && hasValidSignature(value) ? value : 'edited';
}

/** One command asks many times, so the signature of a text is checked once. */
const parsed = new Map<string, ReturnType<typeof parseEvidence>>();

export function openEvidence(agent: Agent, keys?: Set<string>): OpenedEvidence {
  const stats = ifPresent(() => statSync(evidencePath(agent), { throwIfNoEntry: false }));
  if (!stats?.isFile()) return { state: stats ? 'foreign' : 'missing' };
  const text = readText(evidencePath(agent)) ?? '';
  const evidence = parsed.get(text) ?? parseEvidence(text);
  parsed.set(text, evidence);
  if (typeof evidence === 'string') return { state: evidence };
  if (evidence.agent !== agent.name) return { state: 'copied', evidence };
  return { state: (keys ?? readTrustedKeys(agent.workspace)).has(evidence.signer) ? 'trusted' : 'untrusted', evidence };
}

export function readTrustedEvidence(agent: Agent): Evidence | undefined {
  const opened = openEvidence(agent);
  return opened.state === 'trusted' ? opened.evidence : undefined;
}
