import type { Agent } from '../../workspace/agent.ts';
import { sealRecord, unsealRecord } from '../../workspace/records.ts';
import { boolean, fits, number, object } from '../../workspace/shape.ts';
import type { Storage } from '../../workspace/storage.ts';

export interface ProofNote {
  isProved: boolean;
  /** In how many runs it was tried in vain. */
  failures: number;
}

const NOTE = object<ProofNote>({ isProved: boolean, failures: number });

/** Sealed records under `proofs/`. They hold no text of a case, so the suite and the exam share them. */
export class ProofStore {
  private readonly failed = new Set<string>();
  private readonly started = new Map<string, Promise<unknown>>();

  constructor(
    private readonly agent: Agent,
    private readonly records: Storage,
  ) {}

  read(key: string): ProofNote {
    const text = this.records.read(`proofs/${key}.json`);
    const note = text && unsealRecord(this.agent, `proofs/${key}`, String(text));
    return fits(NOTE, note) ? note : { isProved: false, failures: 0 };
  }

  saveProved(key: string): void {
    this.write(key, { isProved: true, failures: 0 });
  }

  /** One run counts once, however many of its trials meet the failure. */
  saveFailure(key: string): void {
    if (this.failed.has(key)) return;
    this.failed.add(key);
    this.write(key, { isProved: false, failures: this.read(key).failures + 1 });
  }

  /** All the trials of a case wait for the same commands. An error is not kept, since it may be an interruption. */
  share<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.started.get(key) as Promise<T> | undefined) ?? work();
    this.started.set(key, result);
    result.catch(() => this.started.delete(key));
    return result;
  }

  private write(key: string, note: ProofNote): void {
    this.records.write(`proofs/${key}.json`, sealRecord(this.agent, `proofs/${key}`, note));
  }
}
