import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { type AddressInfo, connect, type ListenOptions } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';

const REFUSAL = "This host is not under `network:` in the suite's front matter.\n";

/** The address, if its host is listed. `*.example.com` stands for every host below example.com. */
export function findAllowedUrl(hosts: string[], address: string): URL | undefined {
  if (!URL.canParse(address)) return undefined;
  const url = new URL(address);
  const matches = (host: string): boolean =>
    host.startsWith('*.') ? url.hostname.endsWith(host.slice(1)) : url.hostname === host;
  return url.protocol === 'http:' && hosts.some(matches) ? url : undefined;
}

function forward(hosts: string[], incoming: IncomingMessage, response: ServerResponse): void {
  const url = findAllowedUrl(hosts, incoming.url ?? '');
  if (!url) return void response.writeHead(403).end(REFUSAL);
  const headers = { ...incoming.headers, host: url.host };
  const outgoing = request(url, { method: incoming.method, headers, agent: false }, (answer) =>
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => undefined),
  );
  response.on('close', () => outgoing.destroy());
  incoming.pipe(outgoing.on('error', () => response.destroy()));
}

function tunnel(hosts: string[], incoming: IncomingMessage, client: Duplex, head: Buffer): void {
  client.on('error', () => undefined);
  const url = findAllowedUrl(hosts, `http://${incoming.url}`);
  if (!url) return void client.end(`HTTP/1.1 403 Forbidden\r\n\r\n${REFUSAL}`);
  const server = connect(Number(url.port || 80), url.hostname, () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
  server.write(head);
  client.on('close', () => server.destroy());
  client.pipe(server.on('error', () => client.destroy())).pipe(client);
}

/** Serves an HTTP proxy that reaches only these hosts, for as long as `work` takes. */
export async function withProxy<T>(
  hosts: string[],
  address: ListenOptions,
  work: (port: number) => Promise<T>,
): Promise<T> {
  const server = createServer((incoming, response) => forward(hosts, incoming, response));
  server.on('connect', (incoming, client, head) => tunnel(hosts, incoming, client, head));
  await once(server.listen(address), 'listening');
  try {
    return await work((server.address() as AddressInfo).port);
  } finally {
    server.close().closeAllConnections();
  }
}
