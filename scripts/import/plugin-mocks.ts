// The mocks of `claude plugin eval`: mocks/<server>/<tool>.md, and the server's list of tools in _tools.json.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasManifest } from '../audit/plugin.ts';
import { readDocument } from '../formats/document.ts';
import { isServerName, type Mocks, type MockTool, parseMock, TOOL_KEYS } from '../formats/mocks.ts';
import { listEntries } from '../workspace/files.ts';
import { foldersUpFrom } from '../workspace/paths.ts';
import { PLUGIN_MANIFEST } from '../workspace/plugin.ts';
import { readObject } from '../workspace/records.ts';
import {
  type Fields,
  readData,
  readPage,
  requireKnownKeys,
  resolveNearby,
  toArray,
  toFields,
  valueOrSkip,
} from './data.ts';
import { isSkipped, orSkipped, type Skipped, skip } from './types.ts';

const LISTING = '_tools.json';
const GUARD = 'A call that breaks it stops their run, and here gets the reply. Add a `tool … called with` check.';

/** The name that the tools of a plugin's own server go by. */
function nameServer(dir: string, server: string): string {
  const root = foldersUpFrom(dir).find(hasManifest);
  if (!root) return server;
  const { name, mcpServers } = readObject(join(root, PLUGIN_MANIFEST));
  const declared = [...toArray(mcpServers), '.mcp.json']
    .map((entry) => (typeof entry === 'string' ? readObject(join(root, entry)) : toFields(entry)))
    .flatMap((servers) => Object.keys(toFields(servers.mcpServers ?? servers)));
  const clean = (text: string): string => text.replace(/[^\w-]/g, '_');
  return declared.map(clean).includes(server) ? clean(`plugin_${name}_${server}`) : server;
}

function readListing(dir: string): Fields[] {
  if (!existsSync(join(dir, LISTING))) return [];
  const { tools } = toFields(valueOrSkip(readData(resolveNearby(dir, LISTING))));
  const keepKnown = (tool: Fields): Fields =>
    Object.fromEntries(Object.entries(tool).filter(([key]) => TOOL_KEYS.includes(key)));
  return toArray(tools).map(toFields).map(keepKnown);
}

function readTool(dir: string, file: string, listing: Fields[]): { tool: MockTool; isGuarded: boolean } {
  const page = readPage(resolveNearby(dirname(dir), join(dir, file)));
  if ((page.type ?? 'fixed') !== 'fixed') skip('A model plays this mock. Write its replies with `agentspawn mock`.');
  requireKnownKeys(page, ['type', 'body', 'error', 'expect']);
  const reply = String(page.body)
    .trim()
    .replace(/\{\{\s*file:(.*?)\s*\}\}(?!\})/g, (_, path: string) =>
      path.includes('{')
        ? skip('Its file depends on the call.')
        : valueOrSkip(readDocument(resolveNearby(dir, path.trim()))),
    );
  const name = file.replace(/\.md$/, '');
  const replies = [{ reply, ...(page.error === true && { error: true }) }];
  const tool = { name, ...listing.find((listed) => listed.name === name), replies };
  valueOrSkip(parseMock(file, JSON.stringify({ tools: [tool] })));
  return { tool, isGuarded: page.expect !== undefined };
}

/** `describe` gives a path as the user would look for it. */
export function readPluginMocks(
  folder: string,
  describe: (path: string) => string,
): { mocks: Mocks; skipped: Skipped[] } {
  const skipped: Skipped[] = [];
  const readServer = (dir: string): MockTool[] => {
    const listing = readListing(dir);
    const pages = listEntries(dir).filter(({ name }) => name.endsWith('.md'));
    return pages.flatMap(({ name }) => {
      const where = describe(join(dir, name));
      const read = orSkipped(where, () => readTool(dir, name, listing));
      if (isSkipped(read) || read.isGuarded)
        skipped.push(isSkipped(read) ? read : { where: `${where}, expect`, why: GUARD });
      return isSkipped(read) ? [] : read.tool;
    });
  };
  const servers = listEntries(join(folder, 'mocks')).filter(
    (entry) => entry.isDirectory() && !entry.name.startsWith('.'),
  );
  const entries = servers.flatMap(({ name }) => {
    const dir = join(folder, 'mocks', name);
    const server = nameServer(dir, name);
    const tools = orSkipped(describe(dir), () =>
      isServerName(server) ? readServer(dir) : skip('No server can have this name.'),
    );
    if (isSkipped(tools)) skipped.push(tools);
    return isSkipped(tools) || tools.length === 0 ? [] : [[server, { tools }]];
  });
  return { mocks: Object.fromEntries(entries), skipped };
}
