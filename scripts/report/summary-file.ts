// A summary stands between two comments, so that one file holds several, and nothing else in it is touched.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { Failure } from '../workspace/failure.ts';
import { ifPresent, writeAtomic } from '../workspace/files.ts';
import { hash } from '../workspace/hash.ts';
import { resolveWritePath } from '../workspace/paths.ts';
import type { Summary } from './summary.ts';

const SECTION = /^<!-- agentspawn summary (\w+) -->$(?:(?!^<!-- agentspawn ).)*?^<!-- agentspawn end -->$/gms;

/** Latin-1 keeps every byte of what others wrote. */
const readBytes = (file: string): string => ifPresent(() => readFileSync(file, 'latin1')) ?? '';

/** GitHub's file for a step's summary is there to be added to, whatever the step has put in it. */
export function refuseForeignSummary(file: string | undefined): void {
  if (file === undefined) return;
  if (ifPresent(() => statSync(resolve(file)))?.isFile() === false)
    throw new Failure('usage', `"${file}" is not a file. Give --summary a file's path, such as summary.md.`);
  const taken = readBytes(file);
  if (taken.trim() && !taken.match(SECTION) && file !== process.env.GITHUB_STEP_SUMMARY)
    throw new Failure('usage', `${file} exists, and agentspawn did not write it. Give --summary another path.`);
}

export function writeSummary(file: string, { id, text }: Summary): void {
  refuseForeignSummary(file);
  const tag = hash(id).slice(0, 12);
  const section = Buffer.from(`<!-- agentspawn summary ${tag} -->\n\n${text}\n\n<!-- agentspawn end -->`).toString(
    'latin1',
  );
  const before = readBytes(file);
  const after = [...before.matchAll(SECTION)].some(([, own]) => own === tag)
    ? before.replace(SECTION, (other, own) => (own === tag ? section : other))
    : `${before}${before && '\n'}${section}\n`;
  writeAtomic(resolveWritePath(resolve(file)), Buffer.from(after, 'latin1'));
}
