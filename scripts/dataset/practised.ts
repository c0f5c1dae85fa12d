// A row that was ever practice is never unseen again, so the notes of such rows must outlive the agent's own files.
import { join } from 'node:path';
import type { Agent } from '../workspace/agent.ts';
import { listEntries, readText, writeAtomic } from '../workspace/files.ts';
import { hash } from '../workspace/hash.ts';
import { examStateFolder } from '../workspace/paths.ts';
import { programPath } from '../workspace/records.ts';
import type { Examples } from './examples.ts';
import { hashCell, readCell } from './groups.ts';

const listFolders = (agent: Agent): string[] => [
  join(examStateFolder(agent.name), 'practice'),
  programPath(agent, 'practice'),
];

function readNotes(folder: string): string[] {
  const files = listEntries(folder).filter((entry) => entry.isFile());
  return files.flatMap(({ name }) => readText(join(folder, name))?.match(/^[0-9a-f]{16}$/gm) ?? []);
}

function listPresent({ practiced = {}, practice, input }: Examples): string[] {
  return [...Object.keys(practiced), ...practice.map((row) => hashCell(readCell(row, input)))];
}

/** The `hashCell` of every input that is known to have been a practice row, or revealed. */
export function readPractisedInputs(agent: Agent, examples: Examples | undefined): Set<string> {
  return new Set([...listFolders(agent).flatMap(readNotes), ...(examples ? listPresent(examples) : [])]);
}

/** What is new goes into a file of its own, so that two commands at once cannot lose each other's notes. */
export function notePractisedInputs(agent: Agent, examples: Examples): void {
  const all = [...readPractisedInputs(agent, examples)];
  for (const folder of listFolders(agent)) {
    const noted = new Set(readNotes(folder));
    const lines = all.filter((key) => !noted.has(key)).map((key) => `${key}\n`);
    const text = lines.sort().join('');
    if (text) writeAtomic(join(folder, `${hash(text).slice(0, 16)}.txt`), text);
  }
}
