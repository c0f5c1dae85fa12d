// An agent's files as delivery renders them, put in place with no trials.
import { join } from 'node:path';
import { requireValid } from '../../scripts/formats/finding.ts';
import { parseFrontMatter } from '../../scripts/formats/front-matter.ts';
import { configureAgent } from '../../scripts/render/config.ts';
import { put } from './pack.ts';

/** An MCP server with the tools `find` and `close`. It starts faster than one built on the SDK. */
export const SERVER = `require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 't', version: '1' } },
    'tools/list': { tools: ['find', 'close'].map((name) => ({ name, inputSchema: { type: 'object' } })) },
    'tools/call': { content: [{ type: 'text', text: 'Called ' + params?.name }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify(result ? { jsonrpc: '2.0', id, result } : { jsonrpc: '2.0', id, error: { code: -32601, message: 'No' } }));
});`;

export const TRACKER = { command: 'node', args: ['-e', SERVER] };

/** `files` are the source's, by path. */
export function blueprintOf(brief, keys = {}, files: Record<string, string> = {}) {
  const definition = { data: { name: 'helper', description: 'Helps.', ...keys }, body: 'Help.' };
  const skills = Object.entries(files).flatMap(([path, text]) => {
    const [, name] = /^skills\/(.+)\/SKILL\.md$/.exec(path) ?? [];
    return name ? [{ name, matter: requireValid(parseFrontMatter(path, text)) }] : [];
  });
  const all = Object.entries({ 'agent.md': '', ...files }).map(([path, text]) => ({
    path,
    content: Buffer.from(text),
  }));
  return {
    brief: { name: 'helper', model: 'inherit', target: 'project', hosts: ['claude'], ...brief },
    source: { definition, skills, files: all },
  };
}

export function install(box, blueprint) {
  const { target, hosts } = blueprint.brief;
  const home = join(box.home, `.${hosts[0]}`);
  for (const { path, content } of configureAgent(blueprint, hosts[0], {
    target,
    ...{ user: { home }, standalone: { outerRules: [] } }[target],
  }).files)
    put(join(target === 'user' ? home : box.workspace, path), content.toString());
}
