// llama-server on a private socket, behind a loopback port that fits each request to a small model.
import { once } from 'node:events';
import { createServer, get, type IncomingMessage, request, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Exit, start } from '../scripts/backends/process.ts';
import { errorMessage, Failure } from '../scripts/workspace/failure.ts';
import { endAtCap, fitRequest, type MessagesRequest } from './request.ts';

/** One slot, so that every trial finds the agent's prompt already read. Temperature 0, so that a run repeats. */
const LLAMA_FLAGS = ['--parallel', '1', '--ctx-size', '8192', '--temp', '0', '--cache-ram', '512'];
const POLL_MS = 200;

export interface ServerOptions {
  file: string;
  /** Holds the socket. */
  dir: string;
  port: number;
  maxTokens: number;
  signal: AbortSignal;
}

function isHealthy(socketPath: string): Promise<boolean> {
  return new Promise((resolve) => {
    const asking = get({ socketPath, path: '/health' }, (response) => resolve(response.resume().statusCode === 200));
    asking.on('error', () => resolve(false));
  });
}

async function forward(from: IncomingMessage, to: ServerResponse, socketPath: string, limit: number): Promise<void> {
  const body = JSON.stringify(fitRequest((await json(from)) as MessagesRequest, limit));
  const upstream = request({ socketPath, path: from.url, method: 'POST', agent: false }).end(body);
  // A trial that timed out must not keep the only slot.
  to.on('close', () => upstream.destroy());
  const [response] = (await once(upstream, 'response')) as [IncomingMessage];
  const type = response.headers['content-type'] ?? 'application/json';
  const answer = endAtCap(await text(response));
  to.writeHead(response.statusCode ?? 502, { 'content-type': type }).end(answer);
}

function createProxy(socketPath: string, maxTokens: number): Server {
  return createServer((from, to) => {
    if (from.method !== 'POST' || !from.url?.startsWith('/v1/messages')) return void to.writeHead(404).end();
    forward(from, to, socketPath, maxTokens).catch((error) => {
      if (!to.headersSent) to.writeHead(502).end(errorMessage(error));
    });
  });
}

function describeExit({ stderr }: Exit): Failure {
  return new Failure('unfinished', `llama-server stopped:\n${stderr.trim().split('\n').slice(-8).join('\n')}`);
}

/** Serves the model while `work` runs. The signal that `work` gets also aborts if the server dies. */
export async function withServer<T>(
  { file, dir, port, maxTokens, signal: interrupted }: ServerOptions,
  work: (url: string, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const socket = join(dir, 'llama.sock');
  const llama = start(['llama-server', '--model', file, '--host', socket, ...LLAMA_FLAGS], {
    cwd: dir,
    env: process.env,
  });
  const died = new AbortController();
  void llama.exit.then((exit) => died.abort(describeExit(exit)));
  const signal = AbortSignal.any([interrupted, died.signal]);
  const proxy = createProxy(socket, maxTokens);
  try {
    await once(proxy.listen(port, '127.0.0.1'), 'listening');
    while (!(await isHealthy(socket))) await sleep(POLL_MS, undefined, { signal });
    return await work(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}`, signal);
  } catch (error) {
    throw died.signal.aborted ? died.signal.reason : error;
  } finally {
    proxy.close().closeAllConnections();
    await llama.stop();
  }
}
