import type { Cause, Fault } from './backend.ts';

/** A limit that announces a longer wait than this is a lasting one. */
export const LONGEST_WAIT_MS = 5 * 60_000;

export const BROKEN_REPLY: Fault = {
  cause: 'unreachable',
  message: 'The connection to the API broke before the reply ended.',
};

/** `isModelsOwn`: it refused, or ran on to a limit of tokens or turns. */
export function describeEarlyStop(reason: string | undefined, isModelsOwn: boolean): Fault {
  return { cause: 'failed', message: `The model stopped before it had answered (${reason}).`, isModelsOwn };
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const WAIT = /(?:try again in|retry in|retry after|reset after) ((?:[\d.]+ ?[a-z]+ ?)+)/i;
const DURATION = /([\d.]+) ?(ms|[smhd])/gi;
const RESET =
  /(?:resets|try again at|regain access on) ((?:[a-z]{3} )?\d(?:[\d:, -]|st|nd|rd|th|at|[ap]m|UTC)*(?:\(\w+(?:\/\w+){0,2}\))?)/i;

/** No credit, a spend limit, a daily quota or a subscription's limit, under whatever status. */
const LASTING = [
  /credit balance|out of (extra usage|(usage )?credits)|insufficient_quota|credits are depleted/i,
  /spend(ing)? (limit|cap)|hard limit|specified (workspace )?API usage limits/i,
  /(hit|reached) your [\w -]*limit|usage limit (has been )?reached/i,
  /per[ _]?day|daily (quota|limit)|limit: 0(?![\d.])/i,
];

/** OpenAI's words for an empty account. Google uses them for every quota, and then links to its rate limits. */
const NO_QUOTA = /(exceeded your current quota|quota exceeded\. check your plan)(?!.*rate-limit)/is;

/** How the providers, and the CLIs on their behalf, refuse a request that is too long for the model. */
const TOO_LONG = [
  /(prompt|input) is too long|request too large \(max|request_too_large|exceed context limit/i,
  /context_length_exceeded|exceeds the context window|maximum context length|ran out of room|input_too_large/i,
  /input token count\b.*\bexceeds the maximum/is,
];

/** For an error that comes with no status. The first match counts. */
const WORDINGS: [RegExp, Cause][] = [
  [/rate.?limit|too many (requests|tokens)|quota|resource.*exhausted|exhausted your capacity/i, 'limit'],
  [/at capacity|no capacity|high demand|overloaded/i, 'overloaded'],
  [/environment variable|\blog ?in\b|\bsign in\b/i, 'login'],
];

export function classifyStatus(status: number | null | undefined): Cause {
  if (!status) return 'unreachable';
  if (status === 401 || status === 403) return 'login';
  if (status === 429 || status === 402) return 'limit';
  return status >= 500 ? 'overloaded' : 'failed';
}

/** Reads "Please try again in 1m30s" and the like. */
export function parseWait(message: string): number | undefined {
  const parts = [...(WAIT.exec(message)?.[1] ?? '').matchAll(DURATION)];
  const ms = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 0), 0);
  return ms > 0 ? Math.ceil(ms) : undefined;
}

/** When a lasting limit ends, if it says. This is a date and time alone, and none of the provider's other words. */
export function findReset({ message, waitMs = 0 }: Fault, now = Date.now()): string | undefined {
  if (waitMs <= LONGEST_WAIT_MS) return RESET.exec(message)?.[1]?.replace(/[, -]+$/, '');
  return `${new Date(now + waitMs).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

/** The agent was given, or gathered, more than its model can read. Trying again would end the same way. */
export function findFullContext(message: string): Fault | undefined {
  if (TOO_LONG.some((words) => words.test(message)))
    return { cause: 'failed', message, isModelsOwn: true, isTooLong: true };
}

/** An API's error, as a CLI passed it on. `unknown` is the cause when neither the status nor the words give one. */
export function classifyError(message: string, status?: number | null, unknown: Cause = 'failed'): Fault {
  // Google answers a bad key with a plain 400.
  if (/API key (not valid|expired)/.test(message)) return { cause: 'login', message };
  const waitMs = parseWait(message);
  const isOutOfQuota = waitMs === undefined && NO_QUOTA.test(message);
  if (status === 402 || isOutOfQuota || LASTING.some((words) => words.test(message)))
    return { cause: 'limit', message, waitMs, exhausted: true };
  const cause = status ? classifyStatus(status) : (WORDINGS.find(([words]) => words.test(message))?.[1] ?? unknown);
  const tooLong = cause === 'failed' || !status ? findFullContext(message) : undefined;
  if (tooLong) return tooLong;
  if (waitMs === undefined || (cause !== 'limit' && cause !== 'overloaded')) return { cause, message };
  return { cause, message, waitMs, exhausted: waitMs > LONGEST_WAIT_MS || undefined };
}
