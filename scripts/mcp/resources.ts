import { statSync } from 'node:fs';
import { unescape as decode } from 'node:querystring';
import { type ReadResourceResult, type Resource, ResourceNotFoundError } from '@modelcontextprotocol/server';
import { type CatalogEntry, describe, type Listing } from '../runner/catalog.ts';
import { errorMessage } from '../workspace/failure.ts';
import { clip, count } from '../workspace/text.ts';

const SCHEME = 'agents://';
const LIST = {
  uri: `${SCHEME}list`,
  name: 'Agent List',
  description: 'Every agent, with its description.',
  mimeType: 'text/plain',
};

const toUri = ({ name }: CatalogEntry): string => SCHEME + encodeURIComponent(name);

export function listResources(entries: CatalogEntry[]): Resource[] {
  const agents = entries.map(describe).map((agent) => ({
    uri: toUri(agent),
    name: `Agent: ${agent.name}`,
    description: agent.description,
    mimeType: 'text/markdown',
  }));
  return [LIST, ...agents];
}

function header(agent: Listing): string {
  const facts = agent.fault ? [] : [`- Modified: ${statSync(agent.file).mtime.toISOString()}`];
  return [
    `## ${agent.name}`,
    '',
    `- Description: ${agent.description}`,
    `- File: ${agent.file}`,
    ...facts,
    `- URI: ${toUri(agent)}`,
  ].join('\n');
}

/** A broken agent is listed, so its page says what is wrong with it. */
function renderPage(entry: CatalogEntry): string {
  try {
    const { description, text } = entry.read();
    return `${header({ ...entry, description })}\n- Length: ${count(text.length, 'character')}\n\n${text}`;
  } catch (error) {
    return errorMessage(error);
  }
}

export function readResource(entries: CatalogEntry[], uri: string): ReadResourceResult {
  if (uri === LIST.uri) {
    const text = [`# Agents (${entries.length})`, ...entries.map(describe).map(header)].join('\n\n');
    return { contents: [{ uri, mimeType: LIST.mimeType, text }] };
  }
  const entry = entries.find(({ name }) => SCHEME + name === decode(uri));
  if (!entry) throw new ResourceNotFoundError(uri, `${clip(uri, 200)} is not a resource. ${LIST.uri} names them all.`);
  return { contents: [{ uri, mimeType: 'text/markdown', text: renderPage(entry) }] };
}
