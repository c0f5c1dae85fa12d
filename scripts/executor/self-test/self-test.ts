// Finds out, at no cost, whether trials on the installed version of a CLI would be read rightly.
import { join } from 'node:path';
import { findProgram, programVersion } from '../../backends/process.ts';
import { BACKENDS } from '../../backends/registry.ts';
import { HIDING_FORKS, TESTED_VERSIONS, type TestedCli } from '../../backends/versions.ts';
import type { Route, SelfTestResult } from '../../evals/run/executor.ts';
import { writeAtomic } from '../../workspace/files.ts';
import { stateFolder } from '../../workspace/paths.ts';
import { readObject } from '../../workspace/records.ts';
import { clip, oneLine } from '../../workspace/text.ts';
import { type Folder, isolateEnvironment, withFolder } from '../folder.ts';
import { CLIS } from './clis.ts';
import { PLANTS, type Plant, SHARED_PROCESS } from './plants.ts';
import { type Stage, type TestedRoute, withStage } from './stage.ts';

const PASSED: SelfTestResult = { status: 'passed' };
const PLACES = { subagent: 'in a subagent', conversation: 'in a conversation', judge: "in the judge's call" };

const quote = (message: string | undefined): string => (message ? ` (${clip(oneLine(message), 300)})` : '');

export const nameCli = (backend: TestedCli, version: string | undefined): string =>
  `${CLIS[backend].title} ${version ?? '(version unknown)'}`;

function describeFailure({ backend, kind }: TestedRoute, version: string | undefined, missed: string): string {
  const install = `npm install -g ${CLIS[backend].npmPackage}@${TESTED_VERSIONS[backend][0]}`;
  return `${nameCli(backend, version)} failed the self-test, so no trial runs on it: ${PLACES[kind]}, agentspawn did not see ${missed}. This says nothing of the agent. Update agentspawn, or install a tested version with \`${install}\`.`;
}

async function lookForPlants(stage: Stage, plants: Plant[], version: string | undefined): Promise<SelfTestResult> {
  for (const plant of plants) {
    const isSeen = await plant.isSeen(stage);
    const { fault } = stage.last?.outcome ?? {};
    if (!stage.api.isReached) {
      const message = `${nameCli(stage.route.backend, version)} did not reach the self-test's API on 127.0.0.1${quote(fault?.message)}, so nothing shows that agentspawn reads this version rightly. Read a few transcripts before you trust a verdict.`;
      return { status: 'unreached', message };
    }
    if (!isSeen)
      return { status: 'failed', message: describeFailure(stage.route, version, plant.name + quote(fault?.message)) };
  }
  return PASSED;
}

const recordFile = ({ backend, kind }: TestedRoute, version: string): string =>
  join(stateFolder(), 'self-tests', `${backend}-${version}-${kind}.json`);

function readPassed(route: TestedRoute, version: string): unknown[] {
  return [readObject(recordFile(route, version)).passed ?? []].flat();
}

/**
 * Tries the plants, whatever is known of the version. Only a pass is remembered: another try costs nothing, and the
 * cause of a failure may have been a busy machine, or may be gone with the next agentspawn.
 */
export async function runSelfTest(
  workspace: string,
  route: TestedRoute,
  version: string | undefined,
  signal?: AbortSignal,
): Promise<SelfTestResult> {
  const plants = PLANTS.filter(({ isDue }) => isDue(route));
  const result = await withStage(workspace, route, signal, (stage) => lookForPlants(stage, plants, version));
  if (signal?.aborted) return { status: 'cancelled', message: 'The run was interrupted.' };
  if (!version || result.status === 'unreached') return result;
  const passed = result.status === 'passed' ? [...readPassed(route, version), ...plants.map(({ name }) => name)] : [];
  writeAtomic(recordFile(route, version), JSON.stringify({ passed: [...new Set(passed)] }));
  return result;
}

/** A self-test that cannot run shows nothing, which is no reason to stop the rows. */
async function trySharing(
  workspace: string,
  route: TestedRoute,
  version: string,
  signal: AbortSignal,
): Promise<boolean> {
  if (readPassed(route, version).includes(SHARED_PROCESS.name)) return true;
  if (!(await withStage(workspace, route, signal, SHARED_PROCESS.isSeen).catch(() => false))) return false;
  const passed = [...readPassed(route, version), SHARED_PROCESS.name];
  writeAtomic(recordFile(route, version), JSON.stringify({ passed }));
  return true;
}

export function isTestedVersion(backend: TestedCli, version: string | undefined): boolean {
  return TESTED_VERSIONS[backend].some((tested) => tested === version);
}

/** The self-tests of one command, which runs each at most once. */
export class SelfTests {
  private readonly versions = new Map<Route['backend'], Promise<string | undefined>>();
  private readonly results = new Map<string, Promise<SelfTestResult>>();
  private readonly sharing = new Map<Route['kind'], Promise<boolean>>();

  constructor(private readonly workspace: string) {}

  readVersion(backend: Route['backend']): Promise<string | undefined> {
    const ask = (folder: Folder): Promise<string | undefined> =>
      programVersion(BACKENDS[backend].command, isolateEnvironment(BACKENDS[backend], folder));
    const version = this.versions.get(backend) ?? withFolder(this.workspace, ask);
    this.versions.set(backend, version);
    return version;
  }

  /** The installed version of Claude Code, if rows of this kind may share its processes. */
  async findSharingVersion(kind: Route['kind'], signal: AbortSignal): Promise<string | undefined> {
    const version = await this.readVersion('claude').catch(() => undefined);
    if (!version || (kind === 'subagent' && HIDING_FORKS.includes(version))) return undefined;
    if (isTestedVersion('claude', version)) return version;
    const route: TestedRoute = { backend: 'claude', kind, uses: [] };
    const isShared = this.sharing.get(kind) ?? trySharing(this.workspace, route, version, signal);
    this.sharing.set(kind, isShared);
    return (await isShared) ? version : undefined;
  }

  /** `running` is the version that a CLI gave in its output, where that is known. */
  async check({ backend, ...rest }: Route, signal: AbortSignal, running?: string): Promise<SelfTestResult> {
    // Cursor cannot be pointed at another API, and a CLI that is missing is reported by the trials.
    if (backend === 'cursor' || (!running && !findProgram(BACKENDS[backend].command))) return PASSED;
    const route = { backend, ...rest };
    const version = running ?? (await this.readVersion(backend));
    if (isTestedVersion(backend, version)) return PASSED;
    const due = PLANTS.filter(({ isDue }) => isDue(route)).map(({ name }) => name);
    const passed = version ? readPassed(route, version) : [];
    if (due.every((name) => passed.includes(name))) return PASSED;
    const key = JSON.stringify([backend, route.kind, version, due]);
    const result = this.results.get(key) ?? runSelfTest(this.workspace, route, version, signal);
    this.results.set(key, result);
    return result;
  }
}
