import { readFileSync } from 'node:fs';
import { ifPresent } from './files.ts';
import { crypto } from './lazy.ts';

export function hash(content: string | Buffer): string {
  return crypto().createHash('sha256').update(content).digest('hex');
}

export function hashValue(value: unknown): string {
  return hash(JSON.stringify(value));
}

export function hashFile(file: string): string | undefined {
  return ifPresent(() => hash(readFileSync(file)));
}
