import { statSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent, listEntries, writeAtomic } from './files.ts';
import { stateFolder } from './paths.ts';
import { readJson } from './records.ts';
import { array, number, object, optional, record, string } from './shape.ts';

/** No shell call lasts this long. An older note belongs to a call that was denied or killed. */
const ABANDONED_MS = 2 * 60 * 60 * 1000;

/** What generated-agents/ held when a call began. */
export interface Inventory {
  names: string[];
  /** By agent, the inode of each file. An agent may be missing here. */
  files: Record<string, Record<string, number>>;
}

/** The note that the hook before a shell call leaves for the hook after it. */
export interface ShellCall {
  /** The process id of the `claude` that makes the call. */
  caller: number;
  /** The agents and skills that were installed when it began, by configuration folder. */
  installed: Record<string, string[]>;
  /** These two are absent from an earlier version's note. */
  cwd?: string;
  agents?: Inventory;
}

const SHELL_CALL = object<ShellCall>({
  caller: number,
  installed: record(array(string)),
  cwd: optional(string),
  agents: optional(object<Inventory>({ names: array(string), files: record(record(number)) })),
});

const folder = (): string => join(stateFolder(), 'shell-calls');
const noteFile = (id: string): string => join(folder(), encodeURIComponent(id));

function readNote(file: string): (ShellCall & { startedAt: number }) | undefined {
  const startedAt = ifPresent(() => statSync(file).mtimeMs);
  const call = readJson(file, SHELL_CALL);
  return startedAt === undefined || !call ? undefined : { ...call, startedAt };
}

export function beginShellCall(id: string, call: ShellCall): void {
  writeAtomic(noteFile(id), JSON.stringify(call));
}

export function endShellCall(id: string): (ShellCall & { startedAt: number }) | undefined {
  const note = readNote(noteFile(id));
  ifPresent(() => unlinkSync(noteFile(id)));
  return note;
}

/** The `claude` processes that are in the middle of a shell call. Abandoned notes are cleared on the way. */
export function callersInShell(): number[] {
  return listEntries(folder()).flatMap(({ name }) => {
    const note = readNote(join(folder(), name));
    if (note && Date.now() - note.startedAt < ABANDONED_MS) return [note.caller];
    ifPresent(() => unlinkSync(join(folder(), name)));
    return [];
  });
}
