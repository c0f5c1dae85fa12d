// Trials that start alike, and whose agent can change nothing, share one folder and a pool of processes.
import type { Turn } from '../backends/backend.ts';
import { ProcessPool } from '../backends/pool.ts';
import { onlyReadsOnce } from '../backends/reuse-rules.ts';
import type { TrialSpec } from '../evals/run/executor.ts';
import { findRoute } from '../evals/run/routes.ts';
import type { Tree } from '../evals/tree.ts';
import { hashValue } from '../workspace/hash.ts';
import type { Folder } from './folder.ts';
import type { SelfTests } from './self-test/self-test.ts';
import type { Installed } from './setup/output.ts';

export interface TrialPlace {
  folder: Folder;
  /** What the folder holds when a trial begins, but for the set-up's output. */
  start: Tree;
  installed?: Installed;
  pool?: ProcessPool;
}

interface Opener {
  selfTests: SelfTests;
  inTree(spec: TrialSpec, work: (place: TrialPlace) => Promise<void>): Promise<void>;
  /** The trial's turn, but for its prompt. */
  describeTurn(spec: TrialSpec, folder: Folder): Turn;
}

export class SharedPlaces {
  private readonly places = new Map<string, Promise<TrialPlace | undefined>>();
  private readonly removals: Promise<void>[] = [];
  private pool?: ProcessPool;
  private end = (): void => undefined;
  private readonly ended = new Promise<void>((resolve) => (this.end = resolve));

  constructor(
    private readonly opener: Opener,
    private readonly signal: AbortSignal,
  ) {}

  /** Nothing for a trial that needs a folder and a process of its own. */
  async find(spec: TrialSpec): Promise<TrialPlace | undefined> {
    const { variant, repository, setup, tree, mocks, turns } = spec;
    if (variant.backend !== 'claude' || mocks || turns > 1) return undefined;
    if (!onlyReadsOnce({ ...variant.config, permission: 'trial' })) return undefined;
    const key = hashValue([variant.config, repository?.commit, tree, setup]);
    const place = this.places.get(key) ?? this.open(spec);
    this.places.set(key, place);
    return place;
  }

  async close(): Promise<void> {
    await this.pool?.close();
    this.end();
    await Promise.all(this.removals);
  }

  private async open(spec: TrialSpec): Promise<TrialPlace | undefined> {
    const { selfTests, inTree, describeTurn } = this.opener;
    const version = await selfTests.findSharingVersion(findRoute(spec.variant, 1).kind, this.signal);
    if (!version) return undefined;
    this.pool ??= new ProcessPool(version, this.signal);
    const { pool } = this;
    return new Promise((resolve, reject) => {
      const hold = async (place: TrialPlace): Promise<void> => {
        const isAccepted = await pool.accepts(describeTurn(spec, place.folder));
        resolve(isAccepted ? { ...place, pool } : undefined);
        if (isAccepted) await this.ended;
      };
      this.removals.push(inTree(spec, hold).catch(reject));
    });
  }
}
