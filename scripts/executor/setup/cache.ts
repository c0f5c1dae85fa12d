// Finished set-ups, as KEY-ID/{entry.json,files/} in the state folder, which the sandbox hides.
import { randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { createScratchFolder, listAbandonedFolders } from '../../backends/scratch.ts';
import { cleanUpOnDeath } from '../../backends/watchdog.ts';
import { ifPresent, listEntries, readText, statIfPresent } from '../../workspace/files.ts';
import { withLock } from '../../workspace/lock.ts';
import { stateFolder } from '../../workspace/paths.ts';
import { parseObject } from '../../workspace/records.ts';
import type { Inputs, StartFiles } from './inputs.ts';
import type { SetupOutput } from './output.ts';

const MAX_BYTES = 10 * 2 ** 30;
/** Another process may still be copying an entry that was used so lately. */
const IN_USE_MS = 5 * 60_000;
const RECORD = 'entry.json';
const ENTRY_NAME = /^[0-9a-f]+-[0-9a-f]+$/;

interface SetupRecord extends SetupOutput {
  inputs: Inputs;
}

export interface CachedSetup extends SetupRecord {
  /** The folder that holds its output. */
  files: string;
}

export class SetupCache {
  constructor(
    private readonly root = join(stateFolder(), 'setups'),
    private readonly maxBytes = MAX_BYTES,
  ) {}

  /** Marks what it finds as used. */
  find(key: string, start: StartFiles): CachedSetup | undefined {
    for (const name of this.listNames().filter((other) => other.startsWith(`${key}-`))) {
      const entry = this.read(name);
      if (!entry || !start.matches(entry.inputs)) continue;
      ifPresent(() => utimesSync(join(this.root, name), new Date(), new Date()));
      if (statIfPresent(entry.files)) return entry;
    }
    return undefined;
  }

  lock<T>(key: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    mkdirSync(this.root, { recursive: true, mode: 0o700 });
    return withLock(join(this.root, `${key}.lock`), work, { signal });
  }

  /** `fill` makes the folder that it is given. One rename then adds the entry, so a kill leaves none by half. */
  async add(key: string, fill: (files: string) => Promise<SetupRecord>): Promise<CachedSetup> {
    const entry = join(this.root, `${key}-${randomUUID().slice(0, 8)}`);
    const record = await this.inScratch(async (draft) => {
      const filled = await fill(join(draft, 'files'));
      writeFileSync(join(draft, RECORD), JSON.stringify(filled));
      renameSync(draft, entry);
      return filled;
    });
    await this.prune();
    return { ...record, files: join(entry, 'files') };
  }

  private listNames(): string[] {
    return listEntries(this.root).flatMap(({ name }) => (ENTRY_NAME.test(name) ? name : []));
  }

  private read(name: string): CachedSetup | undefined {
    const record = parseObject(readText(join(this.root, name, RECORD)) ?? '');
    return record && { ...(record as unknown as SetupRecord), files: join(this.root, name, 'files') };
  }

  private async inScratch<T>(work: (dir: string) => Promise<T>): Promise<T> {
    const dir = createScratchFolder(this.root);
    const release = cleanUpOnDeath({ path: dir });
    try {
      return await work(dir);
    } finally {
      await rm(dir, { recursive: true, force: true });
      release();
    }
  }

  /** Removes what killed runs left, and then the least recently used entries that do not fit. */
  private async prune(): Promise<void> {
    for (const dir of listAbandonedFolders(this.root)) await rm(dir, { recursive: true, force: true });
    const readUse = (name: string): number => statIfPresent(join(this.root, name))?.mtimeMs ?? 0;
    let bytes = 0;
    for (const name of this.listNames().sort((a, b) => readUse(b) - readUse(a))) {
      bytes += this.read(name)?.bytes ?? 0;
      if (bytes <= this.maxBytes || Date.now() - readUse(name) < IN_USE_MS) continue;
      await this.inScratch(async (bin) => ifPresent(() => renameSync(join(this.root, name), join(bin, name))));
    }
  }
}
