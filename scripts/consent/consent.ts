import { listCode } from '../agent/code.ts';
import type { LoadedAgent } from '../agent/load.ts';
import { casePart, examplesPart, gatePart, heldOutPart, type Parts, SETTING_PARTS } from '../agent/parts.ts';
import { openStart, type Repository } from '../agent/repository.ts';
import type { UsedAgent } from '../agent/used.ts';
import { fillCommits } from '../dataset/rows.ts';
import { type Check, cleanPath, startsPrograms } from '../formats/checks.ts';
import type { SuiteCase } from '../formats/suite.ts';
import { listUnmockedServers } from '../mocks/servers.ts';
import { type Approval, readLocalApproval } from '../workspace/evidence.ts';
import { Failure } from '../workspace/failure.ts';
import { hashFile, hashValue } from '../workspace/hash.ts';
import { bullets, count } from '../workspace/text.ts';

const MOST_LISTED = 20;

/** A repository's own files take one line, however many they are. */
function summariseFiles(paths: string[]): string[] {
  const inGit = paths.filter((path) => path.startsWith('.git/'));
  const others = paths.filter((path) => !path.startsWith('.git/'));
  return inGit.length > 1 ? [...others, `.git/ (${count(inGit.length, 'file')})`] : paths;
}

function listUnapprovedInSuite({ suite, fixture }: LoadedAgent, parts: Parts = {}): string[] {
  const commands = ([part, hash]: [string, string], checks: Check[], files: string[] = []): string[] =>
    parts[part] === hash
      ? []
      : [...checks.filter(({ kind }) => kind === 'run').map(({ text }) => text), ...files.filter(startsPrograms)].map(
          (what) => `${part}: ${what}`,
        );
  const inCase = (part: [string, string], { turns, files }: SuiteCase): string[] =>
    commands(
      part,
      turns.flatMap((turn) => turn.checks),
      Object.keys(files),
    );
  const inFixture = fixture.files.filter(
    (path) => startsPrograms(path) && parts[`fixture file ${path}`] !== hashFile(`${fixture.dir}/${path}`),
  );
  const isSetupNew = parts[SETTING_PARTS.setup] !== hashValue(suite.setup ?? null);
  return [
    ...(suite.setup && isSetupNew ? [`${SETTING_PARTS.setup}: ${suite.setup.command}`] : []),
    ...suite.gates.flatMap((gate) => commands(gatePart(gate), gate.checks)),
    ...suite.cases.flatMap((item) => inCase(casePart(item), item)),
    ...(suite.examples ? inCase(examplesPart(suite.examples), suite.examples) : []),
    ...summariseFiles(inFixture).map((path) => `fixture file ${path}`),
  ];
}

/** The commits at which a trial would start, of those that no approval covers. */
function listUnapprovedStarts({ suite, repository, examples }: LoadedAgent, parts: Parts): Repository[] {
  if (!repository) return [];
  const isNew = ([part, hash]: [string, string]): boolean => parts[part] !== hash;
  const { examples: template } = suite;
  const isExamNew = template?.ref && examples && [examplesPart(template), heldOutPart(examples)].some(isNew);
  const cases = [
    ...suite.cases.filter((item) => isNew(casePart(item))),
    ...(isExamNew ? fillCommits(template, [...examples.heldOut, ...examples.practice]) : []),
  ];
  const own = [...new Set(cases.flatMap(({ ref }) => ref ?? []))].map(repository.openAt);
  return (isExamNew && repository.lastReadable) || isNew([SETTING_PARTS.repository, repository.commit])
    ? [openStart(repository), ...own]
    : own;
}

/** A link can stand in for a whole folder of settings. */
function listUnapprovedInRepository(repository: Repository): string[] {
  return [...repository.files.keys()]
    .filter((path) => (startsPrograms(path) || startsPrograms(`${path}/`)) && !repository.withheld.has(path))
    .sort((a, b) => a.split('/').length - b.split('/').length)
    .map((path) => `repository file ${path}`);
}

/** The user agreed to the code that was there at /build, and to the hooks that the brief said would follow. */
function listUnapprovedInSource({ source, references }: UsedAgent, approval?: Approval): string[] {
  if (!approval) return listCode(source).map(({ label }) => label);
  const { code } = approval;
  if (!code) return [];
  const planned = references.filter(({ kind }) => kind === 'hook').map(({ target }) => cleanPath(target));
  return listCode(source)
    .filter(({ label, hash, script = '' }) => (label in code ? code[label] !== hash : !planned.includes(script)))
    .map(({ label }) => (label in code ? `${label}, changed since /build` : label));
}

function describeServers(loaded: UsedAgent): string[] {
  return listUnmockedServers(loaded).map(
    (server) =>
      `The server ${server} has no mock, so trials would act on the real one. Run \`agentspawn mock ${loaded.agent.name} ${server}\`, or pass --allow-run to use the real server.`,
  );
}

function describeCode(loaded: LoadedAgent): string[] {
  const approved = readLocalApproval(loaded.agent);
  const approval = approved.state === 'approved' ? approved.approval : undefined;
  const code = [
    ...new Set([
      ...listUnapprovedInSource(loaded, approval),
      ...listUnapprovedInSuite(loaded, approval?.parts),
      ...listUnapprovedStarts(loaded, approval?.parts ?? {}).flatMap(listUnapprovedInRepository),
    ]),
  ];
  if (code.length === 0) return [];
  const rest = code.length > MOST_LISTED ? [`and ${code.length - MOST_LISTED} more`] : [];
  return [
    'This run would execute code that was not approved on this machine:',
    bullets([...code.slice(0, MOST_LISTED), ...rest]),
    `Read it, then pass --allow-run, or approve it with /build ${loaded.agent.name}.`,
  ];
}

/** Its own approval covers a used agent's code, and its caller's does not. */
function describeUsedCode(used: UsedAgent): string[] {
  const { name } = used.agent;
  const approved = readLocalApproval(used.agent);
  const code = listUnapprovedInSource(used, approved.state === 'approved' ? approved.approval : undefined);
  if (code.length === 0) return [];
  return [
    `This run would execute code of ${name} that was not approved on this machine:`,
    bullets(code.slice(0, MOST_LISTED)),
    `Read it, then pass --allow-run, or approve it with /build ${name}.`,
  ];
}

/** No approval covers a real server, since a trial's calls to it are the model's and not the user's. */
export function requireConsent(loaded: LoadedAgent): void {
  const { used = [] } = loaded;
  const lines = [
    ...[loaded, ...used].flatMap(describeServers),
    ...describeCode(loaded),
    ...used.flatMap(describeUsedCode),
  ];
  if (lines.length > 0) throw new Failure('usage', lines.join('\n'));
}
