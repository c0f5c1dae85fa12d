import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { ifPresent } from './files.ts';

export function hash(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

export function hashValue(value: unknown): string {
  return hash(JSON.stringify(value));
}

export function hashFile(file: string): string | undefined {
  return ifPresent(() => hash(readFileSync(file)));
}
