import { once } from 'node:events';
import { type ClientRequest, createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { request as requestSecurely } from 'node:https';
import { type AddressInfo, connect, isIP, type ListenOptions } from 'node:net';
import { unescape as unescapeQuery } from 'node:querystring';
import { type Duplex, pipeline } from 'node:stream';

/** The user's own proxy, as in HTTP_PROXY, HTTPS_PROXY and NO_PROXY. */
export interface Upstream {
  http?: string;
  https?: string;
  except?: string;
}

export interface ProxyOptions {
  upstream?: Upstream;
  onRefused?(host: string): void;
}

interface ProxyRules extends ProxyOptions {
  hosts: string[];
}

const REFUSAL = "This host is not under `network:` (for a set-up, `setup-network:`) in the suite's front matter.\n";

/** The address, if its host is listed. `*.example.com` stands for every host below example.com. */
export function findAllowedUrl(hosts: string[], address: string): URL | undefined {
  if (!URL.canParse(address)) return undefined;
  const url = new URL(address);
  const matches = (host: string): boolean =>
    host.startsWith('*.') ? url.hostname.endsWith(host.slice(1)) : url.hostname === host;
  return url.protocol === 'http:' && hosts.some(matches) ? url : undefined;
}

function admit({ hosts, onRefused }: ProxyRules, address: string): URL | undefined {
  const url = findAllowedUrl(hosts, address);
  if (!url && URL.canParse(address)) onRefused?.(new URL(address).hostname);
  return url;
}

function chooseUpstream({ upstream }: ProxyRules, scheme: 'http' | 'https', { hostname }: URL): URL | undefined {
  const given = upstream?.[scheme];
  const exceptions = (upstream?.except ?? '').split(/[\s,]+/).map((name) => name.replace(/^\*?\.|:\d+$/g, ''));
  if (!given || exceptions.some((name) => name === '*' || `.${hostname}`.endsWith(`.${name}`))) return undefined;
  const address = given.includes('://') ? given : `http://${given}`;
  return /^https?:/.test(address) && URL.canParse(address) ? new URL(address) : undefined;
}

/** The login is added here, so the sandboxed command never has it. */
function askUpstream(
  proxy: URL,
  { method, url: path }: IncomingMessage,
  given: IncomingMessage['headers'],
): ClientRequest {
  const login = Buffer.from(unescapeQuery(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = { ...given, ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }) };
  return (proxy.protocol === 'https:' ? requestSecurely : request)(proxy.origin, {
    method,
    path,
    headers,
    agent: false,
    servername: isIP(proxy.hostname) ? '' : proxy.hostname,
  });
}

function forward(rules: ProxyRules, incoming: IncomingMessage, response: ServerResponse): void {
  const url = admit(rules, incoming.url ?? '');
  if (!url) return void response.writeHead(403).end(REFUSAL);
  const headers = { ...incoming.headers, host: url.host };
  const proxy = chooseUpstream(rules, 'http', url);
  const outgoing = proxy
    ? askUpstream(proxy, incoming, headers)
    : request(url, { method: incoming.method, headers, agent: false });
  outgoing.on('response', (answer) =>
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => undefined),
  );
  response.on('close', () => outgoing.destroy());
  incoming.pipe(outgoing.on('error', () => response.destroy()));
}

function tunnel(rules: ProxyRules, incoming: IncomingMessage, client: Duplex, head: Buffer): void {
  client.on('error', () => undefined);
  const url = admit(rules, `http://${incoming.url}`);
  if (!url) return void client.end(`HTTP/1.1 403 Forbidden\r\n\r\n${REFUSAL}`);
  const join = (server: Duplex): void => {
    server.write(head);
    client.on('close', () => server.destroy());
    client.pipe(server.on('error', () => client.destroy())).pipe(client);
  };
  const proxy = chooseUpstream(rules, 'https', url);
  if (!proxy)
    return void join(connect(Number(url.port || 80), url.hostname, () => client.write('HTTP/1.1 200 OK\r\n\r\n')));
  const outgoing = askUpstream(proxy, incoming, { host: incoming.url });
  outgoing.on('connect', ({ statusCode, statusMessage }, server, early) => {
    client.write(`HTTP/1.1 ${statusCode} ${statusMessage}\r\n\r\n`);
    client.write(early);
    join(server);
  });
  client.on('close', () => outgoing.destroy());
  outgoing.on('error', () => client.destroy()).end();
}

/** Serves an HTTP proxy that reaches only these hosts, for as long as `work` takes. */
export async function withProxy<T>(
  rules: ProxyRules,
  address: ListenOptions,
  work: (port: number) => Promise<T>,
): Promise<T> {
  const server = createServer((incoming, response) => forward(rules, incoming, response));
  server.on('connect', (incoming, client, head) => tunnel(rules, incoming, client, head));
  await once(server.listen(address), 'listening');
  try {
    return await work((server.address() as AddressInfo).port);
  } finally {
    server.close().closeAllConnections();
  }
}
