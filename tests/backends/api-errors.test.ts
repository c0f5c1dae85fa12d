import { describe, expect, test } from 'vitest';
import { findReset, parseWait } from '../../scripts/backends/api-errors.ts';
import { readClaudeLine } from '../../scripts/backends/claude-events.ts';
import { CodexReader } from '../../scripts/backends/codex-events.ts';
import { GeminiReader, readGeminiLog } from '../../scripts/backends/gemini-events.ts';

const claude = (api_error_status, result) =>
  readClaudeLine({ type: 'result', is_error: true, terminal_reason: 'api_error', api_error_status, result });
const claudeRetry = (error_status, attempt, retry_delay_ms) =>
  readClaudeLine({ subtype: 'api_retry', error_status, attempt, retry_delay_ms });
const readCodexLine = (line) => new CodexReader('.').read(line);
const readCodexLog = (line) => new CodexReader('.').readLog(line);
const readGeminiLine = (line) => new GeminiReader().read(line);
const codex = (message) => readCodexLine({ type: 'turn.failed', error: { message } });
const codexRetry = (message) => readCodexLine({ type: 'error', message: `Reconnecting... 1/5 (${message})` });
const gemini = (message) =>
  readGeminiLine({ type: 'result', status: 'error', error: { message: `[API Error: ${message}]` } });
const geminiLog = (text) => text.split('\n').flatMap(readGeminiLog);

const REJECTED = 'API Error: Request rejected (429) ·';
const QUOTA = 'You exceeded your current quota, please check your plan and billing details.';
const GOOGLE_QUOTA = `${QUOTA} For more information on this error, head to: https://ai.google.dev/gemini-api/docs/rate-limits.`;

/** Each row: what the CLI prints, and the cause, `lasting`, the announced wait in ms and the reset time that it gives. */
const PROVIDERS = {
  Anthropic: [
    [claude(401, 'Invalid API key · Fix external API key'), 'login'],
    [claude(403, 'API Error: 403 Your API key does not have permission to use the specified resource.'), 'login'],
    [claude(400, 'Prompt is too long'), 'failed'],
    [claude(413, 'Request too large'), 'failed'],
    [claude(400, 'Credit balance is too low'), 'limit lasting'],
    [claude(402, 'API Error: 402 There is an issue with your payment.'), 'limit lasting'],
    [
      claude(
        400,
        'You have reached your specified API usage limits. You will regain access on 2027-01-01 at 00:00 UTC.',
      ),
      'limit lasting 2027-01-01 at 00:00 UTC',
    ],
    [
      claude(429, "You've hit your session limit · resets 3:45pm (Europe/Paris)"),
      'limit lasting 3:45pm (Europe/Paris)',
    ],
    [claude(429, "You've hit your weekly limit · resets Mon 12:00am"), 'limit lasting Mon 12:00am'],
    [claude(429, `${REJECTED} This request would exceed your rate limit of 50 requests per minute.`), 'limit'],
    [claude(429, 'API Error: Server is temporarily limiting requests (not your usage limit)'), 'limit'],
    [claude(500, 'API Error: 500 Internal server error'), 'overloaded'],
    [claude(529, 'API Error: Repeated 529 Overloaded errors'), 'overloaded'],
    [claude(null, 'Unable to connect to API'), 'unreachable'],
    [claudeRetry(429, 1, 18_623), 'limit 18623'],
    [claudeRetry(429, 6, 18_623), 'limit'],
    [claudeRetry(529, 1, 600), 'overloaded'],
  ],
  Bedrock: [
    [claude(429, `${REJECTED} Too many tokens, please wait before trying again.`), 'limit'],
    [claude(429, `${REJECTED} Too many tokens per day, please wait before trying again.`), 'limit lasting'],
    [claude(403, 'API Error: 403 The security token included in the request is expired'), 'login'],
    [claude(503, 'API Error: 503 Bedrock is unable to process your request.'), 'overloaded'],
  ],
  Vertex: [
    [
      claude(
        429,
        `${REJECTED} Quota exceeded for aiplatform.googleapis.com/online_prediction_input_tokens_per_minute_per_base_model`,
      ),
      'limit',
    ],
    [claude(429, `${REJECTED} Resource exhausted. Please try again later.`), 'limit'],
    [claude(403, "API Error: 403 Permission 'aiplatform.endpoints.predict' denied"), 'login'],
  ],
  OpenAI: [
    [codex('unexpected status 401 Unauthorized: Incorrect API key provided'), 'login'],
    [codex('Missing environment variable: `OPENAI_API_KEY`.'), 'login'],
    [codex('exceeded retry limit, last status: 429 Too Many Requests'), 'limit'],
    [
      codexRetry(
        'stream disconnected before completion: Rate limit reached on tokens per min (TPM). Please try again in 11.054s. Visit',
      ),
      'limit 11054',
    ],
    [codexRetry('Rate limit is exceeded. Try again in 35 seconds.'), 'limit 35000'],
    [codexRetry('stream disconnected before completion: error sending request'), 'unreachable'],
    [
      codex('Rate limit reached on requests per day (RPD). Please try again in 7m12s.'),
      'limit lasting 432000 1970-01-01 00:07 UTC',
    ],
    [
      readCodexLog(
        'WARN codex_core::responses_retry: retrying response stream retries=1 delay=14.9979s error_kind="retry_limit" http_status_code=429',
      ),
      'limit 14998',
    ],
    [codex(QUOTA), 'limit lasting'],
    [codex('Quota exceeded. Check your plan and billing details.'), 'limit lasting'],
    [codex("You've hit your usage limit. Try again at Jan 3rd, 2027 9:15 AM."), 'limit lasting Jan 3rd, 2027 9:15 AM'],
    [codex('Selected model is at capacity. Please try a different model.'), 'overloaded'],
    [codex("We're currently experiencing high demand, which may cause temporary errors."), 'overloaded'],
    [codex('unexpected status 503 Service Unavailable'), 'overloaded'],
  ],
  Google: [
    [gemini('API key not valid. Please pass a valid API key.'), 'login'],
    [gemini(GOOGLE_QUOTA), 'limit'],
    [gemini(`${GOOGLE_QUOTA}\nPlease retry in 44.5s.\nSuggested retry after 44s.`), 'limit 44500'],
    [
      gemini(`${GOOGLE_QUOTA}\n* Quota exceeded for metric: requests, limit: 0\nPlease retry in 4s.`),
      'limit lasting 4000',
    ],
    [gemini('You have exhausted your daily quota on this model.'), 'limit lasting'],
    [gemini('Your project has exceeded its monthly spending cap.'), 'limit lasting'],
    [
      gemini('You have exhausted your capacity on this model. Your quota will reset after 2h30m0s.'),
      'limit lasting 9000000 1970-01-01 02:30 UTC',
    ],
    [gemini('The model is overloaded. Please try again later.'), 'overloaded'],
    [geminiLog(`Attempt 1 failed: ${GOOGLE_QUOTA}\nSuggested retry after 7s.. Retrying after 7400ms...`), 'limit 7400'],
    [geminiLog('Attempt 2 failed with status 429. Retrying with backoff... _ApiError: {}'), 'limit'],
    [geminiLog('Attempt 1 failed with 5xx error. Retrying with backoff...'), 'overloaded'],
    [geminiLog('Attempt 1 failed. Retrying with backoff... TypeError: fetch failed'), 'unreachable'],
  ],
};

const summarise = ({ fault }) =>
  [fault.cause, fault.exhausted && 'lasting', fault.waitMs, findReset(fault, 0)].filter(Boolean).join(' ');

describe.each(Object.entries(PROVIDERS))('%s', (_, rows) => {
  test.each(rows)('error %# is told apart', (events, expected) => {
    expect(events.map(summarise)).toEqual([expected]);
  });
});

test('a wait is read in each of its spellings', () => {
  const waits = ['20ms', '1.5s', '1m30s', '2 hours 5 minutes', '1 day', 'a while'];
  expect(waits.map((wait) => parseWait(`Try again in ${wait}.`))).toEqual([
    20,
    1500,
    90_000,
    7_500_000,
    86_400_000,
    undefined,
  ]);
});
