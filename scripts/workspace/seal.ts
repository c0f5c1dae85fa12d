import { existsSync, linkSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode } from './failure.ts';
import { ifPresent, writeAtomic } from './files.ts';
import { crypto } from './lazy.ts';
import { stateFolder } from './paths.ts';

const keyFile = (): string => join(stateFolder(), 'key');

const keys = new Map<string, Buffer>();

/** One command can open thousands of records, so each key file is read once. */
function readKey(): Buffer | undefined {
  const file = keyFile();
  const key = keys.get(file) ?? ifPresent(() => readFileSync(file));
  if (key) keys.set(file, key);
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

function sign(key: Buffer, value: object): string {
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

export function isSealed(value: object, seal: unknown): boolean {
  return [readSharedKey(), readKey()].some((key) => key && sign(key, value) === seal);
}
