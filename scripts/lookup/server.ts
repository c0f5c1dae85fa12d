// An MCP server with one tool. The MCP SDK would be installed with every agent, and is many times the program's size.
import { createInterface } from 'node:readline';
import { JSONRPCErrorCode, JSONRPCErrorException, JSONRPCServer } from 'json-rpc-2.0';
import type { FindRows } from './answer.ts';
import { LOOKUP_SERVER, LOOKUP_TOOL } from './names.ts';

/** The newest first. They do not differ in anything that this server does. */
const PROTOCOL_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];

const TOOL = {
  name: LOOKUP_TOOL,
  description: 'Finds the past tasks that are most like this one, with the answers that they got.',
  inputSchema: {
    type: 'object',
    properties: { text: { type: 'string', description: 'The task, word for word.' } },
    required: ['text'],
  },
  annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  // Otherwise Claude Code may make the model search for the tool first.
  _meta: { 'anthropic/alwaysLoad': true },
};

function callTool(text: unknown, findRows: FindRows): object {
  try {
    if (typeof text !== 'string') throw new Error('Call this tool again, with the task as the string `text`.');
    return { content: [{ type: 'text', text: findRows(text) }] };
  } catch (error) {
    return { content: [{ type: 'text', text: (error as Error).message }], isError: true };
  }
}

function createServer(findRows: FindRows): JSONRPCServer {
  const server = new JSONRPCServer({ errorListener: () => undefined });
  server.addMethod('initialize', (params) => ({
    protocolVersion: PROTOCOL_VERSIONS.find((known) => known === params?.protocolVersion) ?? PROTOCOL_VERSIONS[0],
    capabilities: { tools: {} },
    serverInfo: { name: LOOKUP_SERVER, version: '1' },
  }));
  server.addMethod('ping', () => ({}));
  server.addMethod('tools/list', () => ({ tools: [TOOL] }));
  server.addMethod('tools/call', (params) => {
    if (params?.name === LOOKUP_TOOL) return callTool(params.arguments?.text, findRows);
    throw new JSONRPCErrorException(`The only tool is ${LOOKUP_TOOL}.`, JSONRPCErrorCode.InvalidParams);
  });
  return server;
}

/** On stdio, until the client leaves. */
export async function serveLookup(findRows: FindRows): Promise<void> {
  const server = createServer(findRows);
  for await (const line of createInterface({ input: process.stdin })) {
    const response = line.trim() && (await server.receiveJSON(line));
    if (response) console.log(JSON.stringify(response));
  }
}
