import type { Cause, Event } from './backend.ts';

/** How long a CLI may keep retrying. Left alone, each would go on for minutes. */
const RETRY_TIMEOUT_MS: Partial<Record<Cause, number>> = {
  login: 1500,
  limit: 12_000,
  unreachable: 15_000,
  overloaded: 60_000,
};

/** Watches a CLI's retries, and calls `giveUp` when they have gone on too long without the model saying anything. */
export function watchRetries(giveUp: (event: Extract<Event, { type: 'retry' }>) => void): (event: Event) => void {
  let since: number | undefined;
  return (event) => {
    if (event.type === 'text' || event.type === 'call') since = undefined;
    if (event.type !== 'retry') return;
    since ??= Date.now();
    const nextTry = Date.now() + (event.delayMs ?? 0);
    if (nextTry - since > (RETRY_TIMEOUT_MS[event.fault.cause] ?? 15_000)) giveUp(event);
  };
}
