import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure } from '../workspace/failure.ts';
import { readText, writeAtomic } from '../workspace/files.ts';
import { hash, hashFile } from '../workspace/hash.ts';
import { resolveWritePath, stateFolder } from '../workspace/paths.ts';
import { parseObject } from '../workspace/records.ts';
import { fits, object, string } from '../workspace/shape.ts';

const ANSWER = object<{ key: string; answer: string }>({ key: string, answer: string });
const WRITTEN = object<{ written: string }>({ written: string });

export function journalPath(out: string): string {
  return join(stateFolder(), 'batches', `${hash(resolveWritePath(out)).slice(0, 24)}.jsonl`);
}

/** The answers behind one output file, a line each as they come, so that a kill loses only the calls in flight. */
export class BatchJournal {
  readonly answers = new Map<string, string>();
  /** The hashes of the output as we have written it. */
  private readonly written = new Set<string>();
  private readonly file: string;

  constructor(private readonly out: string) {
    this.file = journalPath(out);
    for (const line of (readText(this.file) ?? '').split('\n').map(parseObject)) {
      if (fits(ANSWER, line)) this.answers.set(line.key, line.answer);
      else if (fits(WRITTEN, line)) this.written.add(line.written);
    }
  }

  refuseForeignOutput(): void {
    if (!existsSync(this.out) || this.written.has(hashFile(this.out) ?? '')) return;
    throw new Failure(
      'usage',
      `${this.out} exists, and is not as agentspawn wrote it. Move it away, or give --out another path.`,
    );
  }

  saveAnswer(key: string, answer: string): void {
    this.answers.set(key, answer);
    this.append({ key, answer });
  }

  writeOutput(content: string): void {
    this.refuseForeignOutput();
    this.written.add(hash(content));
    this.append({ written: hash(content) });
    writeAtomic(resolveWritePath(this.out), content);
  }

  /** Each entry starts a new line, in case a kill left half of one. */
  private append(entry: object): void {
    mkdirSync(dirname(this.file), { recursive: true });
    appendFileSync(this.file, `\n${JSON.stringify(entry)}`, { mode: 0o600 });
  }
}
