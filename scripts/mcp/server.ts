import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { ProtocolError, ProtocolErrorCode, Server, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { version } from '../../package.json';
import { entriesFor } from '../runner/entries.ts';
import { readSettings } from '../runner/settings.ts';
import type { Answerer } from './calls.ts';
import { createLog } from './log.ts';
import { listResources, readResource } from './resources.ts';
import { TOOL, toolFor } from './tool.ts';

const PROGRESS_MS = 2000;

/** Keeps a client from giving up on a call that is queued or at work. */
async function withProgress<T>({ mcpReq }: ServerContext, work: Promise<T>): Promise<T> {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return work;
  let progress = 0;
  const timer = setInterval(() => {
    progress += PROGRESS_MS / 1000;
    const params = { progressToken, progress, message: `Under way for ${progress} s.` };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => undefined);
  }, PROGRESS_MS);
  return work.finally(() => clearInterval(timer));
}

/** Serves on stdio until the client leaves or `interruption` aborts. Either ends every run. */
export async function serve(env: NodeJS.ProcessEnv, interruption: AbortSignal): Promise<void> {
  const settings = readSettings(env);
  const log = createLog(env);
  if (settings.sessions.enabled) mkdirSync(settings.sessions.dir, { recursive: true });
  let answerer: Promise<Answerer> | undefined;

  function createServer(): Server {
    const identity = { name: env.SERVER_NAME || 'agentspawn', version: env.SERVER_VERSION || version };
    const server = new Server(identity, { capabilities: { tools: {}, resources: {} } });
    server.setRequestHandler('tools/list', () => ({ tools: [toolFor(entriesFor(settings))] }));
    server.setRequestHandler('resources/list', () => ({ resources: listResources(entriesFor(settings)) }));
    server.setRequestHandler('resources/read', ({ params }) => readResource(entriesFor(settings), params.uri));
    server.setRequestHandler('tools/call', async ({ params }, context) => {
      if (params.name !== TOOL)
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${params.name}. Call ${TOOL}.`);
      // Most starts of a server never get a call, so the runner is loaded by the first.
      answerer ??= import('./calls.ts').then(({ createAnswerer }) => createAnswerer(settings, log));
      return withProgress(context, (await answerer)(params.arguments ?? {}, context.mcpReq.signal));
    });
    return server;
  }

  const connection = serveStdio(createServer, { onerror: (error) => log('error', error.message) });
  log('info', 'Serving agents.', { from: settings.agentsDir ?? 'the workspace', permission: settings.permission });
  await Promise.race([once(process.stdin, 'end'), once(interruption, 'abort')]);
  await connection.close();
}
