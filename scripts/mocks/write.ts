import { existsSync } from 'node:fs';
import { Document, isMap, isSeq, parseDocument } from 'yaml';
import { MAX_FILE_BYTES, readDocument } from '../formats/document.ts';
import { requireValid } from '../formats/finding.ts';
import { type Mock, parseMock } from '../formats/mocks.ts';
import { Failure } from '../workspace/failure.ts';
import { writeAtomic } from '../workspace/files.ts';
import { shortPath } from '../workspace/paths.ts';

const HEADER = ` Stands in for the server in trials. Give each tool that the agent may call its replies, with invented data:

   replies:
     - when: export    # any part of the call's input; the first match answers
       reply: '[{"id": "PLAT-87"}]'
     - reply: 'Nothing found for {{input.query}}.'

 docs/mocks.md also has fields in \`when\`, and \`once\` and \`after\` for a sequence.`;

export interface MockUpdate {
  added: string[];
  /** They gained keys that the server lists. */
  updated: string[];
  /** In the file, and no longer on the server. */
  gone: string[];
}

function save(file: string, document: Document): void {
  const text = document.toString({ lineWidth: 0 });
  if (Buffer.byteLength(text) > MAX_FILE_BYTES)
    throw new Failure('usage', `${shortPath(file)} would be over the limit of 1 MB. Write a shorter mock by hand.`);
  requireValid(parseMock(file, text));
  writeAtomic(file, text);
}

/** A file that exists only gains the tools and the keys that it lacks. Its replies and comments stay. */
export function writeMock(file: string, listed: Mock): MockUpdate {
  const offered = listed.tools.map(({ name }) => name);
  if (!existsSync(file)) {
    save(file, Object.assign(new Document(listed), { commentBefore: HEADER }));
    return { added: offered, updated: [], gone: [] };
  }
  const text = requireValid(readDocument(file));
  const written = requireValid(parseMock(file, text)).tools;
  const known = written.map(({ name }) => name);
  const added = listed.tools.filter(({ name }) => !known.includes(name));
  const updated = new Set<string>();
  const document = parseDocument(text);
  const tools = document.get('tools');
  if (isSeq(tools)) {
    for (const [index, tool] of written.entries()) {
      const node = tools.items[index];
      for (const [key, value] of Object.entries(listed.tools.find(({ name }) => name === tool.name) ?? {})) {
        if (key in tool || !isMap(node)) continue;
        node.set(key, document.createNode(value));
        updated.add(tool.name);
      }
    }
    tools.items.push(...added.map((tool) => document.createNode(tool)));
    if (added.length + updated.size > 0) save(file, document);
  }
  const gone = known.filter((name) => !offered.includes(name));
  return { added: added.map(({ name }) => name), updated: [...updated], gone };
}
