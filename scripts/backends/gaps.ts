// A CLI changes its output without notice. Events that do not add up show that we have missed some, and what we missed
// could be the very thing that a check forbids.
import type { End, Event } from './backend.ts';

const listIds = (events: Event[], type: 'call' | 'result'): Set<string> =>
  new Set(events.flatMap((event) => (event.type === type ? event.id : [])));

const OPENING_CHARS = 40;

/** By letters and digits alone, since a CLI trims and escapes what it hands on. */
export function holdsOpening(text: string, other: string): boolean {
  const squash = (whole: string): string => whole.replace(/[^\p{L}\p{N}]+/gu, '');
  return squash(text).includes(squash(other).slice(0, OPENING_CHARS));
}

/** Why the events of a turn that ended by itself cannot be all that happened. */
export function findGap(events: Event[], end: End): string | undefined {
  const { reply, structured, usage, hadSteps, fault, denied = [] } = end;
  const has = (...types: Event['type'][]): boolean => events.some(({ type }) => types.includes(type));
  const calls = listIds(events, 'call');
  // A refusal is a result too, and on an older Claude Code the only sign of it is in the end.
  const results = new Set([...listIds(events, 'result'), ...denied]);
  if ([...results].some((id) => !calls.has(id))) return "a tool's result came without its call";
  // At a limit, a turn may stop in a call, or before any message.
  if (fault) return undefined;
  if ([...calls].some((id) => !results.has(id))) return 'a tool call came without its result';
  if (hadSteps && !has('call', 'continue', 'broken', 'nudge')) return 'it counted steps that it did not show';
  if (structured !== undefined) return undefined;
  const lastText = events.findLast((event) => event.type === 'text')?.text;
  if (lastText !== undefined) {
    const isShown = !reply || usage.outputTokens === 0 || holdsOpening(lastText, reply);
    return isShown ? undefined : 'its reply is not the last message that it showed';
  }
  const isAccountedFor = reply ? usage.outputTokens === 0 : reply === '' && has('call', 'nudge');
  return isAccountedFor ? undefined : 'the turn ended with no message of the model that could be recognised';
}

/** What follows such a break may be the rest of the answer or all of it again, and nothing tells which. */
export function isReplyBroken(events: Event[]): boolean {
  return events.findLast(({ type }) => type === 'broken' || type === 'call')?.type === 'broken';
}
