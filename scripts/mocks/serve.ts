import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ProtocolError, ProtocolErrorCode, Server, type Tool } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { version } from '../../package.json';
import type { Mock } from '../formats/mocks.ts';
import { readText } from '../workspace/files.ts';
import { type AnsweredCall, answerCall } from './replies.ts';

/** Each turn starts the servers anew, so what they have answered is kept in the trial's folder of mocks. */
const HISTORY = 'calls.jsonl';

/** A last line without its end is one that another server is still writing. */
function readHistory(file: string): AnsweredCall[] {
  const lines = (readText(file) ?? '').split('\n').slice(0, -1);
  return lines.map((line) => JSON.parse(line));
}

/** It offers every tool of the mock. Keeping an agent to some of them is the host's job, as in real use. */
function createStandIn(name: string, mock: Mock, history: string): Server {
  const server = new Server({ name, version }, { capabilities: { tools: {} }, instructions: mock.instructions });
  server.setRequestHandler('tools/list', () => ({
    tools: mock.tools.map(
      ({ replies: _, extra, ...tool }) => ({ inputSchema: { type: 'object' }, ...extra, ...tool }) as Tool,
    ),
  }));
  server.setRequestHandler('tools/call', ({ params }) => {
    const call = { server: name, tool: params.name, input: params.arguments ?? {} };
    const { text, error, isRejected, structured, index } = answerCall(mock, call, readHistory(history));
    if (isRejected) throw new ProtocolError(ProtocolErrorCode.InvalidParams, text);
    if (index !== undefined) appendFileSync(history, `${JSON.stringify({ ...call, index, error })}\n`);
    return { content: [{ type: 'text', text }], structuredContent: structured, isError: error };
  });
  return server;
}

/** Serves a mock that a trial has laid out as JSON, on stdio, until the client leaves. */
export async function serveMock(file: string): Promise<void> {
  const mock: Mock = JSON.parse(readFileSync(file, 'utf8'));
  const connection = serveStdio(() => createStandIn(basename(file, '.json'), mock, join(dirname(file), HISTORY)));
  await once(process.stdin, 'end');
  await connection.close();
}
