import { randomUUID } from 'node:crypto';
import { NO_USAGE } from '../../backends/backend.ts';
import type { Agent } from '../../workspace/agent.ts';
import { requireShape, sealRecord } from '../../workspace/records.ts';
import type { Shape } from '../../workspace/shape.ts';
import { type FolderRecord, readRecords, type Storage } from '../../workspace/storage.ts';
import type { Store, StoredTrial } from '../cells.ts';
import { isAbstention, mayCountAgainst } from '../policy/grades.ts';
import type { CellAddress, Grade, Trial } from '../types.ts';
import type { BlobStore } from './blobs.ts';
import { FAILURE_NOTE, GRADES, TRIAL, upgradeGrade } from './shapes.ts';
import { markUncheckedCalls } from './unchecked-calls.ts';

/** A check that could not be decided is tried again by the next run. A vote or an abstention of the judge's is kept. */
const isLasting = (grade: Grade): boolean =>
  grade.status !== 'open' || grade.votes !== undefined || isAbstention(grade);

export type OlderLoader = (cell: CellAddress) => StoredTrial[];

/**
 * Sealed records under `trials/<key>/`: `<id>` is a trial, `<id>.draft` one under way, and `<id>.<batch>` some of its
 * grades. No file is written twice but a draft, so two copies of the folder can be laid over one another.
 */
export class TrialStore implements Store {
  readonly usedVariants = new Set<string>();

  constructor(
    private readonly agent: Agent,
    private readonly storages: { records: Storage; failures: Storage },
    private readonly blobs: BlobStore,
    /** The trials of an older format. They stay where they are, and only their grades are stored anew. */
    private readonly loadOlder: OlderLoader = () => [],
  ) {}

  load(cell: CellAddress): StoredTrial[] {
    this.usedVariants.add(cell.variant.identity);
    const { records, failures } = this.storages;
    const folder = `trials/${cell.key}`;
    const own = readRecords(this.agent, records, folder);
    const open = <T>({ name, data }: FolderRecord, shape: Shape<T>): T | undefined =>
      data === undefined ? undefined : requireShape(this.agent, `${folder}/${name}`, data, shape);
    const older = this.loadOlder(cell);
    const trials = new Map(older.map(({ trial }) => [trial.id, trial]));
    const batches = new Map<string, Grade[]>();

    for (const record of own) {
      const [id = '', suffix] = record.name.split('.');
      if (suffix === undefined || (suffix === 'draft' && own.every(({ name }) => name !== id))) {
        const trial = open(record, TRIAL);
        if (trial) trials.set(id, trial);
      } else if (suffix !== 'draft') {
        const batch = open(record, GRADES);
        if (batch) batches.set(record.name, batch.grades.map(upgradeGrade));
      }
    }
    for (const [id, { turns }] of trials)
      if (!turns.every(({ changes }) => this.blobs.holds(changes))) trials.delete(id);
    for (const record of readRecords(this.agent, failures, folder)) {
      const note = open(record, FAILURE_NOTE);
      if (note && !trials.has(note.trial.id)) trials.set(note.trial.id, note.trial);
      if (note && !batches.has(record.name)) batches.set(record.name, note.grades.map(upgradeGrade));
    }

    const stored = [...batches.keys()].sort().flatMap((name) => batches.get(name) ?? []);
    return [...trials.values()].map((trial) => {
      const grades = stored.filter((grade) => grade.trial === trial.id);
      const migrated = (older.find((old) => old.trial.id === trial.id)?.grades ?? []).filter((old) =>
        grades.every(({ check }) => check !== old.check),
      );
      return {
        trial: markUncheckedCalls(trial, cell.testCase, this.blobs),
        grades: [...migrated, ...grades],
        migrated,
      };
    });
  }

  saveDraft(trial: Trial): void {
    this.write(this.storages.records, `trials/${trial.key}/${trial.id}.draft`, trial);
  }

  saveTrial(trial: Trial): void {
    const name = `trials/${trial.key}/${trial.id}`;
    this.write(this.storages.records, name, trial);
    this.storages.records.remove(`${name}.draft.json`);
  }

  saveGrades(trial: Trial, all: Grade[]): void {
    const grades = all.filter(isLasting);
    if (grades.length === 0) return;
    const name = `trials/${trial.key}/${trial.id}.${Date.now().toString(36)}-${randomUUID().slice(0, 8)}`;
    if (grades.some(mayCountAgainst)) {
      const lost: Trial = { ...trial, status: 'lost', turns: [], usage: NO_USAGE };
      this.write(this.storages.failures, name, { trial: lost, grades });
    }
    this.write(this.storages.records, name, { grades });
  }

  private write(storage: Storage, name: string, data: object): void {
    storage.write(`${name}.json`, sealRecord(this.agent, name, data));
  }
}
