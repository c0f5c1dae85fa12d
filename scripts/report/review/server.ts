// Serves one queue to the user's browser, until they finish or close the page.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { bundleReviewScript, REVIEW_SCRIPT_FILE } from '../../boot/review-script.ts';
import { toFailure } from '../../workspace/failure.ts';
import { readText } from '../../workspace/files.ts';
import { PACK } from '../../workspace/paths.ts';
import { findMismatch, literal, object, optional, type Shape, string } from '../../workspace/shape.ts';
import reportStyle from '../html/style.css?raw';
import { PageAccess, RefusedRequest } from './access.ts';
import type { PageDesk } from './desk.ts';
import pageStyle from './page.css?raw';
import type { PageAnswer, PageChange } from './protocol.ts';
import { SHELL } from './shell.ts';

export type PageEnding = 'finished' | 'closed' | 'never opened';

export interface PageServer {
  /** Works once. */
  launchUrl: string;
  /** Works for as long as the server runs, so it is for the user's eyes alone. */
  lastingUrl: string;
  ended: Promise<PageEnding>;
  close(): void;
  /** Stops waiting for a first tab. It does nothing once there has been one. */
  giveUp(): void;
}

/** How long to go on with no tab open. A reload leaves none for a moment. */
export interface PageWaits {
  openMs: number;
  reloadMs: number;
}

const MAX_BODY = 256 * 1024;

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cache-control': 'no-store',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  // With no-referrer, a browser would send `Origin: null` even to us.
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

const ID = object<{ id: string }>({ id: string });
const CODE = object<{ code: string }>({ code: string });
const ANSWER = object<PageAnswer>({ mark: optional(literal('good', 'bad')), note: string });
const CHANGE = object<PageChange>({ id: string, from: ANSWER, to: ANSWER });

let script: string | undefined;

function findFile(path: string): { type: string; text: string } | undefined {
  if (path === '/') return { type: 'text/html', text: SHELL };
  if (path === '/page.css') return { type: 'text/css', text: reportStyle + pageStyle };
  if (path !== '/page.js') return undefined;
  // The build puts it beside its own bundle. Code that runs from its sources, as tests do, has none there.
  script ??= readText(join(__dirname, REVIEW_SCRIPT_FILE)) ?? bundleReviewScript(PACK);
  return { type: 'text/javascript', text: script };
}

function send(response: ServerResponse, status: number, type: string, text: string): void {
  response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(text);
}

async function readBody<Body>(request: IncomingMessage, shape: Shape<Body>): Promise<Body> {
  // Node reads no more than the stated length, so this bounds the body before any of it is kept.
  const length = request.headers['content-length'];
  if (length === undefined) throw new RefusedRequest(411, 'The request must state its length.');
  if (Number(length) > MAX_BODY) throw new RefusedRequest(413, 'The note is too long. Shorten it, and mark again.');
  const body = await json(request).catch(() => undefined);
  const mismatch = findMismatch(shape, body);
  if (mismatch) throw new RefusedRequest(400, `The request is not valid: ${mismatch}`);
  return body as Body;
}

export async function startPageServer(desk: PageDesk, { openMs, reloadMs }: PageWaits): Promise<PageServer> {
  const access = new PageAccess();
  let tabs = 0;
  let wasOpened = false;
  let timer: NodeJS.Timeout | undefined;
  let ending: PageEnding | undefined;

  function end(how: PageEnding): void {
    ending ??= how;
    clearTimeout(timer);
    server.close();
    server.closeAllConnections();
  }

  /** The response stays open for as long as its tab does. */
  function watch(response: ServerResponse): void {
    tabs++;
    wasOpened = true;
    clearTimeout(timer);
    response.writeHead(200, { ...HEADERS, 'content-type': 'text/plain' }).flushHeaders();
    response.on('close', () => {
      if (--tabs === 0 && !ending) timer = setTimeout(end, reloadMs, 'closed');
    });
  }

  async function answer(name: string, request: IncomingMessage, response: ServerResponse): Promise<object> {
    if (name === 'enter') return { token: access.enter(request, (await readBody(request, CODE)).code) };
    access.checkToken(request);
    if (name === 'state') return desk.readState();
    if (name === 'reply') return desk.readReply((await readBody(request, ID)).id);
    if (name === 'change') return desk.change(await readBody(request, CHANGE));
    if (name === 'case') return desk.makeCase((await readBody(request, ID)).id);
    if (name !== 'finish') throw new RefusedRequest(404, 'There is no such page.');
    response.on('close', () => end('finished'));
    return {};
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<void> {
    access.checkSender(request);
    const { method, url = '' } = request;
    const file = method === 'GET' ? findFile(url) : undefined;
    if (file) return send(response, 200, file.type, file.text);
    const name = method === 'POST' && /^\/api\/(\w+)$/.exec(url)?.[1];
    if (!name) throw new RefusedRequest(404, 'There is no such page.');
    if (name !== 'watch')
      return send(response, 200, 'application/json', JSON.stringify(await answer(name, request, response)));
    access.checkToken(request);
    request.resume();
    watch(response);
  }

  const server = createServer((request, response) => {
    route(request, response).catch((error: unknown) => {
      if (error instanceof RefusedRequest) send(response, error.status, 'text/plain', error.message);
      else send(response, 500, 'text/plain', toFailure(error).message);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  timer = setTimeout(end, openMs, 'never opened');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    launchUrl: `${origin}/#${access.launchCode}`,
    lastingUrl: `${origin}/#${access.token}`,
    ended: once(server, 'close').then(() => ending ?? 'closed'),
    close: () => end('closed'),
    giveUp: () => (wasOpened ? undefined : end('never opened')),
  };
}
