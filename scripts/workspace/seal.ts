import type { KeyObject } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from './failure.ts';
import { ifPresent, writeAtomic } from './files.ts';
import { crypto } from './lazy.ts';
import { stateFolder } from './paths.ts';

const keyFile = (): string => join(stateFolder(), 'key');

let known: { place: string; key: KeyObject } | undefined;

/** One command can open thousands of records, so the key's path is worked out once, and the file is read once. */
function readKey(): KeyObject | undefined {
  const place = `${process.env.XDG_STATE_HOME}\0${process.env.HOME}`;
  if (known?.place === place) return known.key;
  const key = ifPresent(() => crypto().createSecretKey(readFileSync(keyFile())));
  if (key) known = { place, key };
  return key;
}

/** Lets the jobs of one CI run read each other's records. */
function readSharedKey(): Buffer | undefined {
  return process.env.AGENTSPAWN_KEY ? Buffer.from(process.env.AGENTSPAWN_KEY) : undefined;
}

/** For a program that gets the user's variables. With the key, it could seal a verdict of its own. */
export function omitSharedKey({ AGENTSPAWN_KEY: _, ...others }: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return others;
}

function sign(key: Buffer | KeyObject, value: object): string {
  return crypto().createHmac('sha256', key).update(JSON.stringify(value)).digest('hex');
}

/** A link fails where a rename would replace, so two first uses at once agree on one secret. */
export function readOrCreateSecret(file: string, generate: () => string | Buffer): Buffer {
  if (existsSync(file)) return readFileSync(file);
  const draft = `${file}.${process.pid}`;
  writeAtomic(draft, generate(), 0o600);
  try {
    linkSync(draft, file);
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
  return readFileSync(file);
}

const createKey = (): Buffer => readOrCreateSecret(keyFile(), () => crypto().randomBytes(32).toString('hex'));

export function computeSeal(value: object): string {
  return sign(readSharedKey() ?? readKey() ?? createKey(), value);
}

/** For what was worked out with these very keys, and might differ with others. Nothing, if there is no key. */
export function sealWithEveryKey(value: object): string | undefined {
  const keys = [readSharedKey(), readKey()];
  return keys.some(Boolean) ? keys.map((key) => key && sign(key, value)).join() : undefined;
}

export function isSealed(value: object, seal: unknown): boolean {
  return [readSharedKey(), readKey()].some((key) => key && sign(key, value) === seal);
}
