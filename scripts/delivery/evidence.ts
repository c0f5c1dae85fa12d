// Writes evidence.json, and the files that a team shares beside it.
import { lstatSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import type { FindingCode } from '../evals/findings.ts';
import { queryGit } from '../formats/git.ts';
import { type Agent, fingerprint } from '../workspace/agent.ts';
import { findRepository, hashAgentFiles, hashPortably, isInCheckout } from '../workspace/checkout.ts';
import { readVerdictResults, readWarnings } from '../workspace/evidence.ts';
import {
  EVIDENCE_KIND,
  type Evidence,
  type EvidenceContent,
  evidencePath,
  type HostEvidence,
  openEvidence,
  readTrustedEvidence,
} from '../workspace/evidence-file.ts';
import { Failure } from '../workspace/failure.ts';
import { ifPresent, readText, toText } from '../workspace/files.ts';
import type { InstallPlace } from '../workspace/installs.ts';
import type { VerdictRecord } from '../workspace/local-records.ts';
import { AGENTS_FOLDER, isInside, PROGRAM_FOLDER, resolveWritePath, shortPath } from '../workspace/paths.ts';
import { FORMAT } from '../workspace/records.ts';
import { readTrustedKeys, sign, signingKeyPath, TRUSTED_KEYS, toCanonicalJson } from '../workspace/signing.ts';
import { type Uninstalled, uninstalledPath } from '../workspace/uninstalled.ts';
import type { Destination, Step } from './plan.ts';
import type { Ready } from './readiness.ts';

type Placed = Destination & { place: InstallPlace };

/** With `union`, lines that two people append never conflict. */
const GIT_SETTINGS = {
  '.gitattributes': [`${TRUSTED_KEYS} merge=union`, 'MEMORY.md merge=union'],
  '.gitignore': [`${PROGRAM_FOLDER}/`],
};

const toSlashes = (path: string): string => path.replaceAll(sep, '/');

/** These say how this machine came by its results, and would change the file with each teammate's delivery. */
const LOCAL_WARNINGS: string[] = [
  'remote-trials',
  'outdated-trials',
  'other-settings',
  'error',
] satisfies FindingCode[];

function toHostEvidence(agent: Agent, record: VerdictRecord): HostEvidence {
  const { verdict, environment, model, passRate, everyTime, baseline, exam, cases, worseThanShipped, marksUntil } =
    record;
  const warnings = readWarnings(record).filter(({ code }) => !LOCAL_WARNINGS.includes(code));
  const findings = warnings.length > 0 ? warnings : undefined;
  const results = readVerdictResults(agent, record);
  return {
    verdict,
    environment,
    model,
    passRate,
    everyTime,
    baseline,
    exam,
    findings,
    worseThanShipped,
    marksUntil,
    cases,
    results,
  };
}

function describeOutside({ place: { host, plugin } }: Placed): string {
  if (plugin) return `the plugin ${plugin}`;
  return host ? `the user's ${host} folder` : 'a project outside the checkout';
}

function hashInstalled(files: Placed['files']): Record<string, string> {
  return Object.fromEntries(files.map(({ path, content, executable }) => [path, hashPortably(content, executable)]));
}

export function collectEvidence(ready: Ready, destinations: Placed[], manuals: Step[]): EvidenceContent {
  const { agent, approval, verdicts } = ready;
  const files = hashAgentFiles(agent);
  if (fingerprint(agent) !== ready.fingerprint)
    throw new Failure('no', `${agent.name} cannot be delivered. Its files are changing. Try again.`);
  const cloned = destinations.filter(({ place, root }) => !place.host && isInCheckout(agent.workspace, root));
  const installs = cloned.map(({ place, root, files: installed }) => ({
    ...place,
    ...(!place.root && { project: toSlashes(relative(resolveWritePath(agent.workspace), root)) || '.' }),
    files: hashInstalled(installed),
  }));
  const outside = destinations.find((placed) => placed.place.plugin && !cloned.includes(placed));
  return {
    kind: EVIDENCE_KIND,
    format: FORMAT,
    agent: agent.name,
    files,
    installs,
    installedOutside: [...new Set(destinations.filter((placed) => !cloned.includes(placed)).map(describeOutside))],
    ...(outside && { outsidePlugin: { ...outside.place, files: hashInstalled(outside.files) } }),
    manuals: Object.fromEntries(
      manuals.map(({ file, content = '' }) => [relative(agent.dir, file), hashPortably(Buffer.from(content))]),
    ),
    approval: {
      brief: approval.brief,
      parts: approval.parts,
      projects: installs.flatMap(({ project, plugin }) => (plugin ? [] : (project ?? []))),
      hosts: approval.hosts,
      rules: approval.rules,
    },
    verdicts: verdicts.map((record) => toHostEvidence(agent, record)),
  };
}

/** Indented JSON, in which a list of plain values takes one line, and so does each case. */
function render(value: unknown, indent = '', key = ''): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const inner = `${indent}  `;
  if (!Array.isArray(value)) {
    const lines = Object.entries(value)
      .filter(([, item]) => item !== undefined)
      .map(([name, item]) => `${inner}${JSON.stringify(name)}: ${render(item, inner, name)}`);
    return lines.length > 0 ? `{\n${lines.join(',\n')}\n${indent}}` : '{}';
  }
  if (value.every((item) => typeof item !== 'object')) return JSON.stringify(value);
  const isFlat = key !== 'verdicts' && key !== 'installs';
  return `[\n${value.map((item) => inner + (isFlat ? JSON.stringify(item) : render(item, inner))).join(',\n')}\n${indent}]`;
}

function refuseKeyInRepository({ workspace }: Agent): void {
  const repository = findRepository(workspace);
  const key = resolveWritePath(signingKeyPath());
  if (!repository || !isInside(repository, key) || queryGit(repository, ['check-ignore', key])) return;
  throw new Failure(
    'usage',
    `The private key ${key} would be inside the repository ${repository}. Have git ignore its folder, or move the folder out and set XDG_STATE_HOME. Nothing was written.`,
  );
}

/** Why no evidence can be written, if none can. */
export function findEvidenceObstacle(agent: Agent): string | undefined {
  const { state } = openEvidence(agent);
  const file = shortPath(evidencePath(agent));
  if (state === 'newer') return `${file} has a newer format, so it was left as it is. Update agentspawn.`;
  if (state === 'foreign')
    return `${file} is not agentspawn's, so no evidence was written and \`agentspawn verify\` will fail. Rename it, and deliver again.`;
  refuseKeyInRepository(agent);
  return undefined;
}

/** Keeps the file's bytes. A link or a folder in its place is left alone. */
function planAppend(file: string, lines: string[]): Step[] {
  const stats = ifPresent(() => lstatSync(file));
  if (stats && !stats.isFile()) return [];
  const bytes = stats ? readFileSync(file) : Buffer.alloc(0);
  const present = toText(bytes).split('\n');
  const missing = lines.filter((line) => !present.includes(line));
  if (missing.length === 0) return [];
  const added = [...(present.at(-1) ? [''] : []), ...missing, ''].join(bytes.includes('\r\n') ? '\r\n' : '\n');
  return [{ action: stats ? 'update' : 'create', file, content: Buffer.concat([bytes, Buffer.from(added)]) }];
}

function isUnchanged(content: EvidenceContent, { signer, signature, ...earlier }: Evidence): boolean {
  return toCanonicalJson(earlier) === toCanonicalJson(content);
}

/** Trusted evidence that says the same stays, so installing a teammate's agent changes nothing in the repository. */
export function signEvidence(agent: Agent, content: EvidenceContent): { signature: string; steps: Step[] } {
  const earlier = readTrustedEvidence(agent);
  if (earlier && isUnchanged(content, earlier)) return { signature: earlier.signature, steps: [] };
  const evidence = sign(content);
  const file = evidencePath(agent);
  const keys = readTrustedKeys(agent.workspace).has(evidence.signer) ? [] : [evidence.signer];
  const appended = Object.entries({ [TRUSTED_KEYS]: keys, ...GIT_SETTINGS }).flatMap(([name, lines]) =>
    planAppend(join(agent.workspace, AGENTS_FOLDER, name), lines),
  );
  const action = readText(file) === undefined ? 'create' : 'update';
  return { signature: evidence.signature, steps: [{ action, file, content: `${render(evidence)}\n` }, ...appended] };
}

function recordUninstall(agent: Agent, signature: string, steps: Step[]): Step {
  const givenBack = steps
    .filter(({ action, file }) => (action === 'restore' || action === 'keep') && isInCheckout(agent.workspace, file))
    .map(({ file }) => toSlashes(relative(resolveWritePath(agent.workspace), file)));
  if (givenBack.length > 0) refuseKeyInRepository(agent);
  const record: Uninstalled = { evidence: signature, givenBack };
  const content = `${render(givenBack.length > 0 ? sign(record) : record)}\n`;
  return { action: 'create', file: uninstalledPath(agent), content };
}

/** `steps` are those of the uninstall. */
export function planEvidenceRemoval(agent: Agent, steps: Step[]): Step[] {
  const opened = openEvidence(agent);
  const record = recordUninstall(agent, 'evidence' in opened ? opened.evidence.signature : '', steps);
  const isOurs = opened.state !== 'missing' && opened.state !== 'foreign';
  return isOurs ? [{ action: 'remove', file: evidencePath(agent) }, record] : [record];
}
