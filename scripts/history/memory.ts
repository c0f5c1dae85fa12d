// What took long or cost money to learn of a commit, so that a second run does not learn it again.
import type { Agent } from '../workspace/agent.ts';
import { hashValue } from '../workspace/hash.ts';
import { openRecord, sealRecord } from '../workspace/records.ts';
import type { Shape } from '../workspace/shape.ts';
import { encodeStorage, type Storage } from '../workspace/storage.ts';

/** `facts` are all that the value depends on. */
export interface CommitMemory<T> {
  recall(facts: unknown): T | undefined;
  remember(facts: unknown, value: T): void;
}

/** Each value is written as soon as it is known, and encoded, since its commit may be held out. */
export function openMemory<T extends object>(
  agent: Agent,
  records: Storage,
  kind: string,
  shape: Shape<T>,
): CommitMemory<T> {
  const storage = encodeStorage(records, 'commits');
  const toName = (facts: unknown): string => `${kind}/${hashValue(facts).slice(0, 32)}`;
  return {
    recall(facts) {
      const name = toName(facts);
      const text = storage.read(name);
      const stored = text && openRecord(agent, name, String(text), shape);
      return stored?.state === 'verified' ? stored.data : undefined;
    },
    remember: (facts, value) => storage.write(toName(facts), sealRecord(agent, toName(facts), value)),
  };
}
