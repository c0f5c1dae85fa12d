// Runs each distinct set-up once, and gives every trial and `run` check a copy of what it made.
import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { posix } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import { findProgram, run } from '../../backends/process.ts';
import { TrialError } from '../../backends/scheduler.ts';
import type { SetupSpec, TrialSpec } from '../../evals/run/executor.ts';
import type { BlobStore } from '../../evals/store/blobs.ts';
import type { Tree } from '../../evals/tree.ts';
import type { Checkout } from '../../evals/types.ts';
import { hashValue } from '../../workspace/hash.ts';
import { announceWait } from '../../workspace/invocation.ts';
import type { Confinement } from '../confinement.ts';
import type { TrialPlace } from '../shared-places.ts';
import { type CachedSetup, SetupCache } from './cache.ts';
import { runSetupCommand, type SetupFailure } from './command.ts';
import { listKeyFiles, listRuntimes, readsNoSource } from './dependencies.ts';
import { canTraceReads, type Inputs, StartFiles, traceReads, WHOLE_START } from './inputs.ts';
import { takeOutput } from './output.ts';
import { type Registries, readRegistries } from './registries.ts';
import { findLaterRelease, readCommitDate } from './releases.ts';

/** Raise it when an entry's layout or meaning changes. */
const CACHE_VERSION = 2;

/** By key, for the whole process: mining has an executor for each commit, and should not wait for its own lock. */
const queues = new Map<string, LimitFunction>();

type InTree = <T>(spec: Pick<TrialSpec, 'repository' | 'tree'>, work: (place: TrialPlace) => Promise<T>) => Promise<T>;

interface FailedSetup extends SetupFailure {
  key: string;
  inputs: Inputs;
  tree: Tree;
}

function toError({ summary, output, fix }: SetupFailure): TrialError {
  return new TrialError({ cause: 'failed', message: [summary, output, fix].filter(Boolean).join('\n'), isSetup: true });
}

function refuseIfCancelled(signal?: AbortSignal): void {
  if (signal?.aborted) throw new TrialError({ cause: 'cancelled', message: 'The set-up was stopped.', isSetup: true });
}

/** A start that has a file which the failed one lacked, and which the error names, gets a try of its own. */
function wouldFailAlike({ inputs, tree, output }: FailedSetup, start: StartFiles): boolean {
  const isMissed = (path: string): boolean => !tree[path] && output.includes(posix.parse(path).name);
  return start.matches(inputs) && !Object.keys(start.setup.tree).some(isMissed);
}

async function describeRuntime(program: string): Promise<string> {
  const path = findProgram(program);
  return path ? `${realpathSync(path)} ${(await run([path, '--version'], { cwd: '/' })).stdout}` : '';
}

export class Setups {
  private readonly cache = new SetupCache();
  private readonly runtimes = new Map<string, Promise<string>>();
  /** For this command only: the next one tries again, since the network may be back. */
  private readonly failures: FailedSetup[] = [];
  private readonly announced = new Set<string>();
  private registries?: Registries;

  constructor(
    private readonly blobs: BlobStore,
    private readonly confinement: Confinement,
    private readonly inTree: InTree,
  ) {}

  /** Throws a `TrialError` if the set-up fails, or installs a later release of the project. */
  async prepare(setup: SetupSpec, repository?: Checkout, signal?: AbortSignal): Promise<CachedSetup> {
    const cached = await this.open(new StartFiles(setup, repository, this.blobs), signal);
    // One entry serves starts of several versions, so each is checked.
    const failure = findLaterRelease(setup, cached.releases, this.blobs);
    if (failure) throw this.announce(failure);
    return cached;
  }

  /** An exam shows no row's error. The output is left out, since it could quote a held-out commit. */
  private announce(failure: SetupFailure): TrialError {
    const line = `${failure.summary} ${failure.fix}`;
    if (!this.announced.has(line)) announceWait(line);
    this.announced.add(line);
    return toError(failure);
  }

  private async open(start: StartFiles, signal?: AbortSignal): Promise<CachedSetup> {
    const key = await this.createKey(start);
    const findOrBuild = async (): Promise<CachedSetup> => this.cache.find(key, start) ?? this.build(key, start, signal);
    const queue = queues.get(key) ?? pLimit(1);
    queues.set(key, queue);
    try {
      return this.cache.find(key, start) ?? (await queue(() => this.cache.lock(key, findOrBuild, signal)));
    } catch (error) {
      refuseIfCancelled(signal);
      throw error;
    }
  }

  private readRegistries(): Registries {
    this.registries ??= readRegistries();
    return this.registries;
  }

  private readRuntime(program: string): Promise<string> {
    const runtime = this.runtimes.get(program) ?? describeRuntime(program);
    this.runtimes.set(program, runtime);
    return runtime;
  }

  /** Output that was made outside the sandbox could hold anything, so it never serves a sandboxed run. */
  private async createKey(start: StartFiles): Promise<string> {
    const { setup } = start;
    const { compared, present } = listKeyFiles(setup, this.blobs);
    const { npm, variables } = this.readRegistries();
    const runtimes = await Promise.all(listRuntimes(setup).map((program) => this.readRuntime(program)));
    const isSandboxed = !(await this.confinement.findObstacle());
    const machine = [process.platform, process.arch, realpathSync(tmpdir()), runtimes, isSandboxed, npm, variables];
    const parts = [CACHE_VERSION, setup.command, setup.network, machine, start.describe(compared), present];
    return hashValue([...parts, readCommitDate(setup, start.repository)]).slice(0, 24);
  }

  private async build(key: string, start: StartFiles, signal?: AbortSignal): Promise<CachedSetup> {
    const { setup, repository } = start;
    const earlier = this.failures.find((failed) => failed.key === key && wouldFailAlike(failed, start));
    if (earlier) throw toError(earlier);
    refuseIfCancelled(signal);
    announceWait(`Running the set-up: ${setup.command}`);
    const sandbox = await this.confinement.confineCommand(setup.network);
    return this.inTree({ repository, tree: setup.tree }, async ({ folder, start: tree }) => {
      const untraced = (): string[] => (readsNoSource(setup, this.blobs) ? [] : [WHOLE_START]);
      const listReads = canTraceReads(folder.home) ? traceReads(folder.cwd, start) : untraced;
      refuseIfCancelled(signal);
      const control = { sandbox, registries: this.readRegistries(), date: readCommitDate(setup, repository), signal };
      const failure = await runSetupCommand(setup, folder, control);
      refuseIfCancelled(signal);
      const reads = listReads();
      if (failure) {
        this.failures.push({ ...failure, key, tree, inputs: start.describe(reads) });
        throw this.announce(failure);
      }
      return this.cache.add(key, async (files) => {
        const output = await takeOutput(folder.cwd, tree, files);
        return { ...output, inputs: start.describe(reads, Object.keys(output.changes)) };
      });
    });
  }
}
