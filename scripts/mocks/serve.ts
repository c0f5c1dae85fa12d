import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { Server, type Tool } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { version } from '../../package.json';
import type { Mock } from '../formats/mocks.ts';
import { chooseReply } from './replies.ts';

/** It offers every tool of the mock. Keeping an agent to some of them is the host's job, as in real use. */
function createStandIn(name: string, { instructions, tools }: Mock): Server {
  const server = new Server({ name, version }, { capabilities: { tools: {} }, instructions });
  server.setRequestHandler('tools/list', () => ({
    tools: tools.map(({ replies: _, ...tool }) => ({ inputSchema: { type: 'object' }, ...tool }) as Tool),
  }));
  server.setRequestHandler('tools/call', ({ params }) => {
    const tool = tools.find((candidate) => candidate.name === params.name);
    if (!tool) throw new Error(`There is no tool ${params.name}.`);
    const { reply, error } = chooseReply(tool, params.arguments ?? {});
    return { content: [{ type: 'text', text: reply }], isError: error };
  });
  return server;
}

/** Serves a mock that a trial has laid out as JSON, on stdio, until the client leaves. */
export async function serveMock(file: string): Promise<void> {
  const mock: Mock = JSON.parse(readFileSync(file, 'utf8'));
  const connection = serveStdio(() => createStandIn(basename(file), mock));
  await once(process.stdin, 'end');
  await connection.close();
}
