import { realpathSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { readDocument } from '../formats/document.ts';
import { error, requireValid } from '../formats/finding.ts';
import { hasFrontMatter, parseFrontMatter } from '../formats/front-matter.ts';
import { BUILT_IN_TOOLS, toList, withoutTools } from '../formats/tools.ts';
import { Failure } from '../workspace/failure.ts';
import { ifPresent, listEntries } from '../workspace/files.ts';
import { isInside } from '../workspace/paths.ts';
import { oneLine } from '../workspace/text.ts';
import type { CatalogEntry, Page, RunnableAgent } from './catalog.ts';

export interface AgentFile extends Page {
  data: Record<string, unknown>;
  body: string;
}

/** Front matter is optional here, though Claude Code would want it. */
export function readAgentFile(file: string): AgentFile {
  const text = requireValid(readDocument(file, 'Fix its link, or remove it.'));
  const { data, body } = hasFrontMatter(text)
    ? requireValid(parseFrontMatter(file, text))
    : { data: {} as AgentFile['data'], body: text };
  if (body.trim() === '')
    requireValid({ findings: [error({ file, line: 1 }, 'empty', 'The agent has no instructions. Write some.')] });
  const [, opening = ''] = /^#+\s*(\S.*)/m.exec(body) ?? /(\S.*)/.exec(body) ?? [];
  return { text, data, body, description: oneLine(String(data.description ?? opening)) };
}

export function toRunnable({ data, body }: AgentFile): RunnableAgent {
  const [listed, refused] = [data.tools, data.disallowedTools].map(toList);
  const granted = listed?.includes('*') ? undefined : listed;
  const tools = refused ? withoutTools(granted ?? BUILT_IN_TOOLS, refused) : granted;
  return { data, turn: { instructions: body, tools } };
}

/** With `within`, a link may not lead out of that folder: a client can read whatever is served. */
export function fileEntry(file: string, within?: string): CatalogEntry {
  const read = (): AgentFile => {
    const target = within && ifPresent(() => realpathSync(file));
    if (within && target && !isInside(realpathSync(within), target))
      throw new Failure('usage', `${file} is a link that leads out of ${within}. Put a copy there.`);
    return readAgentFile(file);
  };
  return { name: basename(file, extname(file)), file, read, load: async () => toRunnable(read()) };
}

/** The `.md` and `.txt` files at the top of a folder. Of two with one name, the `.md` counts. */
export function folderEntries(dir: string): CatalogEntry[] {
  const files = listEntries(dir).filter((entry) => !entry.isDirectory() && /^[^.].*\.(md|txt)$/.test(entry.name));
  const names = new Set(files.map(({ name }) => name));
  return files
    .filter(({ name }) => name.endsWith('.md') || !names.has(name.replace(/txt$/, 'md')))
    .map((entry) => fileEntry(join(dir, entry.name), entry.isSymbolicLink() ? dir : undefined));
}
