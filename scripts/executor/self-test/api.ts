// The model's API on loopback, which answers from a script.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { formatEvent } from '../../backends/wire/stream.ts';
import type { ModelRequest, ModelStep, WireFormat } from '../../backends/wire/types.ts';

export interface ScriptedStep extends ModelStep {
  /** The stream ends without this many of its last events. */
  drops?: number;
}

export interface ReceivedRequest extends ModelRequest {
  raw: string;
}

export interface ScriptedApi {
  url: string;
  /** Whether the CLI has made any request for an answer, even one that could not be read. */
  isReached: boolean;
  respond(request: ReceivedRequest): ScriptedStep;
}

async function answer(
  api: ScriptedApi,
  format: WireFormat<unknown>,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<void> {
  const { url = '', headers } = incoming;
  const raw = await text(incoming);
  if (!format.matches(url.replace(/\?.*/, ''))) return void outgoing.writeHead(404).end('{}');
  api.isReached = true;
  const body: unknown = JSON.parse(raw);
  const step = api.respond({ ...format.read(body, headers, url), raw });
  const events = format.events(step, randomUUID().replaceAll('-', ''), body);
  const sent = events.slice(0, events.length - (step.drops ?? 0));
  outgoing.writeHead(200, { 'content-type': 'text/event-stream' }).end(sent.map(formatEvent).join(''));
}

/** It forwards nothing and opens no tunnel, so as a CLI's proxy it is a dead end. */
export async function withScriptedApi<T>(
  format: WireFormat<unknown>,
  work: (api: ScriptedApi) => Promise<T>,
): Promise<T> {
  const api: ScriptedApi = { url: '', isReached: false, respond: () => ({ text: 'OK' }) };
  const server = createServer((incoming, outgoing) =>
    answer(api, format, incoming, outgoing).catch(() => {
      const error = format.error({ status: 400, message: 'The self-test cannot read this request.' });
      outgoing.writeHead(400, { 'content-type': 'application/json' }).end(JSON.stringify(error));
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  api.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  try {
    return await work(api);
  } finally {
    server.close().closeAllConnections();
  }
}
