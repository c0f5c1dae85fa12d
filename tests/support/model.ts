// A scripted model on loopback. A step is a reply (a string or { text }), a call ({ tool, input }) or an
// HTTP error ({ status, message?, headers? }); any of them may wait first ({ delay }). A reply's text may
// be a list of blocks. On Anthropic's API a step may also stop at max_tokens ({ truncated }) or never end ({ stalls }),
// and a call may have a text before it. On any API, the connection may drop before the stream's last events ({ drops: N }),
// with a reset or ({ cleanly }).
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropic } from '../../scripts/backends/wire/anthropic.ts';
import { google } from '../../scripts/backends/wire/google.ts';
import { openai } from '../../scripts/backends/wire/openai.ts';
import { formatEvent } from '../../scripts/backends/wire/stream.ts';

const APIS = [anthropic, openai, google];

/** Plays the steps filed under the newest cue that a user message holds, one step per model turn since. */
export function play(scripts, request) {
  let turn = 0;
  for (const message of request.messages.toReversed()) {
    if (message.role === 'assistant') turn++;
    if (message.role !== 'user') continue;
    const [cue] = Object.keys(scripts)
      .filter((key) => message.text.includes(key))
      .sort((a, b) => b.length - a.length);
    if (cue !== undefined) return [scripts[cue]].flat()[turn];
  }
}

/** A judge's answer in the shape that the request asks for. */
export function grade(request, { pass = true, score = 5, quote = '' } = {}) {
  const answers = Object.entries(request.schema.properties).map(([key, field]) => [
    key,
    { reason: 'A scripted grade.', quote, ...('pass' in field.properties ? { pass } : { score }) },
  ]);
  return { tool: 'StructuredOutput', input: Object.fromEntries(answers) };
}

/**
 * Set `model.respond` to a function from request to step, or `model.sessions` to one for a single conversation.
 * Unanswered, a judge passes and anyone else says "ok".
 */
export async function startModel(respond = () => undefined) {
  const model = { respond, sessions: new Map(), requests: [], inFlight: 0, mostInFlight: 0 };

  async function answer(incoming, outgoing) {
    const raw = await text(incoming);
    const api = APIS.find((candidate) => candidate.matches(incoming.url.split('?')[0]));
    if (!api) return outgoing.writeHead(404).end('{}');
    const body = JSON.parse(raw);
    const request = {
      raw,
      body,
      url: incoming.url,
      headers: incoming.headers,
      ...api.read(body, incoming.headers, incoming.url),
    };
    model.requests.push(request);
    const speaker = model.sessions.get(incoming.headers['x-claude-code-session-id']) ?? model.respond;
    const chosen = (await speaker(request)) ?? (request.schema ? grade(request) : 'ok');
    const step = typeof chosen === 'string' ? { text: chosen } : chosen;

    model.mostInFlight = Math.max(model.mostInFlight, ++model.inFlight);
    await sleep(step.delay ?? 0, undefined, { ref: false });
    model.inFlight--;

    if (step.status) {
      outgoing.writeHead(step.status, { 'content-type': 'application/json', ...step.headers });
      return outgoing.end(JSON.stringify(api.error({ message: 'A scripted error', ...step })));
    }
    outgoing.writeHead(200, { 'content-type': 'text/event-stream' });
    const events = api.events(step, randomUUID().replaceAll('-', ''), body);
    for (const event of events.slice(0, events.length - (step.drops ?? 0))) {
      if (step.stalls && event.type === 'message_delta') return;
      outgoing.write(formatEvent(event));
    }
    if (step.drops && !step.cleanly) outgoing.write(': dropping\n\n', () => outgoing.destroy());
    else outgoing.end();
  }

  const server = createServer((incoming, outgoing) =>
    answer(incoming, outgoing).catch((error) => {
      if (!incoming.aborted) console.error(error);
      outgoing.destroy();
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(model, {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  });
}
