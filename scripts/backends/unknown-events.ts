import type { Event } from './backend.ts';

/** A line that a reader does not know, and that speaks of a tool, gives a call without a result: the turn is unobserved. */
export function readUnknownLine(line: object): Event[] {
  const type = String(Object(line).type);
  const words = [type, ...Object.keys(line), ...Object.keys(Object(line).part ?? {})];
  const mayBeCall = /call/i.test(type) || words.some((word) => /tool|function/i.test(word));
  return mayBeCall ? [{ type: 'call', id: `unknown-${type}`, name: type, input: line }] : [];
}
