import { appendFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure } from '../workspace/failure.ts';
import { readText, writeAtomic } from '../workspace/files.ts';
import { hash, hashFile } from '../workspace/hash.ts';
import { foldersUpFrom, resolveWritePath, stateFolder } from '../workspace/paths.ts';
import { parseObject } from '../workspace/records.ts';
import { boolean, fits, object, optional, record, string } from '../workspace/shape.ts';
import { hashPath, type Sources } from './sources.ts';

interface StoredAnswer extends Partial<Pick<Sources, 'read'>> {
  key: string;
  answer: string;
  needsPerson?: boolean;
  /** The name that the row's file had. */
  fileName?: string;
  /** The call wrote files that were not kept. */
  discarded?: boolean;
}

const ANSWER = object<StoredAnswer>({
  key: string,
  answer: string,
  needsPerson: optional(boolean),
  fileName: optional(string),
  discarded: optional(boolean),
  read: optional(record(string)),
});
const WORK = object<Pick<Sources, 'wrote'>>({ wrote: record(string) });
const WRITTEN = object<{ written: string }>({ written: string });
const PARTIAL = object<{ partial: string }>({ partial: string });

export function journalPath(out: string): string {
  return join(stateFolder(), 'batches', `${hash(resolveWritePath(out)).slice(0, 24)}.jsonl`);
}

const PARTIAL_MARK = /\.partial(-\d+)?(?=\.\w+$)/;

/** Whether writing `out` may replace or remove this file. */
export function isOutputPath(out: string, path: string): boolean {
  const isPartial = resolveWritePath(resolveWritePath(path).replace(PARTIAL_MARK, '')) === resolveWritePath(out);
  return resolveWritePath(path) === resolveWritePath(out) || (isPartial && isWrittenOutput(path));
}

/** Whether the file is the output of any run, as that run left it. */
export function isWrittenOutput(path: string): boolean {
  if (!/\.(csv|xlsx)$/i.test(path)) return false;
  return [path, path.replace(PARTIAL_MARK, '')].some((out) => new BatchJournal(out).hasWritten(path));
}

function isOursOrAbsent(path: string, hashes: Set<string>): boolean {
  return !existsSync(path) || hashes.has(hashFile(path) ?? '');
}

/** The answers behind one output file, a line each as they come, so that a kill loses only the calls in flight. */
export class BatchJournal {
  private readonly answers = new Map<string, StoredAnswer>();
  /** Each file that the agent has changed, as it last left it. */
  private readonly work: Sources['wrote'] = {};
  /** The hashes of the output as we have written it. */
  private readonly written = new Set<string>();
  private readonly partials = new Set<string>();
  private readonly file: string;

  constructor(readonly out: string) {
    this.file = journalPath(out);
    for (const line of (readText(this.file) ?? '').split('\n').map(parseObject)) {
      if (fits(ANSWER, line)) this.answers.set(line.key, line);
      else if (fits(WORK, line)) Object.assign(this.work, line.wrote);
      else if (fits(WRITTEN, line)) this.written.add(line.written);
      else if (fits(PARTIAL, line)) this.partials.add(line.partial);
    }
  }

  hasWritten(path: string): boolean {
    const hashes = [...this.written, ...this.partials];
    return hashes.length > 0 && hashes.includes(hashFile(path) ?? '');
  }

  refuseForeignOutput(): void {
    if (isOursOrAbsent(this.out, this.written)) return;
    throw new Failure(
      'usage',
      `${this.out} exists, and is not as agentspawn wrote it. Move it away, or give --out another path.`,
    );
  }

  /** For each key its answer, if the files that the agent read for it are as they were. */
  findAnswers(keys: string[]): (string | undefined)[] {
    const stored = keys.map((key) => this.answers.get(key));
    const intact = Object.keys(this.work).filter((path) => hashPath(path) === this.work[path]);
    const work = new Set([this.out, ...intact].flatMap(foldersUpFrom));
    const paths = [...new Set(stored.flatMap((entry) => Object.keys(entry?.read ?? {})))];
    const hashes = new Map(paths.filter((path) => !work.has(path)).map((path) => [path, hashPath(path)]));
    const isCurrent = ([path, digest]: [string, string]): boolean => (hashes.get(path) ?? digest) === digest;
    return stored.map((entry) => (Object.entries(entry?.read ?? {}).every(isCurrent) ? entry?.answer : undefined));
  }

  /** As it was decided when the answer came, since the agent may have changed the task's files. */
  needsPerson(key: string): boolean {
    return this.answers.get(key)?.needsPerson ?? true;
  }

  wasDiscarded(key: string): boolean {
    return this.answers.get(key)?.discarded ?? false;
  }

  findFileName(key: string): string | undefined {
    return this.answers.get(key)?.fileName;
  }

  saveWork(wrote: Sources['wrote']): void {
    if (Object.keys(wrote).length === 0) return;
    Object.assign(this.work, wrote);
    this.append({ wrote });
  }

  saveAnswer(entry: StoredAnswer): void {
    this.answers.set(entry.key, entry);
    this.append(entry);
  }

  /** With `isPartial` the output stays as it is, and the content goes to a file beside it, whose path this gives. */
  writeOutput(content: string | Buffer, isPartial: boolean): string | undefined {
    this.refuseForeignOutput();
    const partial = this.findPartialPath();
    const target = isPartial ? partial : this.out;
    (target === partial ? this.partials : this.written).add(hash(content));
    this.append({ [target === partial ? 'partial' : 'written']: hash(content) });
    writeAtomic(resolveWritePath(target), content);
    if (target === partial) return partial;
    if (existsSync(partial)) rmSync(partial);
    return undefined;
  }

  private findPartialPath(number = 1): string {
    const path = this.out.replace(/\.\w+$/, `.partial${number > 1 ? `-${number}` : ''}$&`);
    return isOursOrAbsent(path, this.partials) ? path : this.findPartialPath(number + 1);
  }

  /** Each entry starts a new line, in case a kill left half of one. */
  private append(entry: object): void {
    mkdirSync(dirname(this.file), { recursive: true });
    appendFileSync(this.file, `\n${JSON.stringify(entry)}`, { mode: 0o600 });
  }
}
