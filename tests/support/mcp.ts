import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

/** The official client, on the server's stdio. The server ends when the sandbox does. */
export async function connect(box, env = {}) {
  const transport = new StdioClientTransport({
    command: box.bin,
    args: ['mcp'],
    cwd: box.workspace,
    env: { ...box.env, ...env },
    stderr: 'ignore',
  });
  const client = new Client({ name: 'test', version: '1.0.0' });
  const faults = [];
  client.onerror = (error) => faults.push(error);
  await client.connect(transport);
  box.beforeClose.push(() => client.close());
  return {
    client,
    /** What the client could not read as protocol. */
    faults,
    async run(agent, prompt, more = {}, options?) {
      const result = await client.callTool(
        { name: 'run_agent', arguments: { agent, prompt, cwd: box.workspace, ...more } },
        options,
      );
      return { ...result.structuredContent, isError: result.isError };
    },
  };
}

/** Serves a folder that holds `files`, or else one plain agent. */
export function serveFolder(box, env = {}, files = { 'helper.md': '# Helper\n\nYou help with gusto.\n' }) {
  for (const [name, text] of Object.entries(files)) box.put(`../agents/${name}`, text);
  return connect(box, { AGENTS_DIR: box.path('../agents'), AGENT_TYPE: 'claude', ...env });
}
