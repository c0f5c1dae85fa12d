// A held-out row that the agent's builder may have read says nothing about new work.

import type { Agent } from '../../workspace/agent.ts';
import { readText } from '../../workspace/files.ts';
import { readExamples } from '../examples.ts';
import { findCopies, indexInputs } from './copies.ts';
import { listAgentFiles, listConversationFiles } from './places.ts';

export interface Sighting {
  file: string;
  line: number;
  inConversation: boolean;
}

function search(agent: Agent, inputs: string[], files: string[], records: string[]): Map<string, Sighting> {
  const { practice = [], input = '' } = readExamples(agent).value ?? {};
  const index = indexInputs(
    inputs,
    practice.map((row) => row[input] ?? ''),
  );
  const sightings = new Map<string, Sighting>();
  for (const [position, file] of [...files, ...records].entries()) {
    for (const [copied, line] of findCopies(index, readText(file) ?? ''))
      if (!sightings.has(copied)) sightings.set(copied, { file, line, inConversation: position >= files.length });
  }
  return sightings;
}

/** The first sighting of each input that stands in the agent's own files. */
export function findPastedInputs(agent: Agent, inputs: string[]): Map<string, Sighting> {
  return search(agent, inputs, listAgentFiles(agent), []);
}

/** The same, and then in the conversations that worked on the agent. */
export function findSeenInputs(agent: Agent, inputs: string[]): Map<string, Sighting> {
  return search(agent, inputs, listAgentFiles(agent), listConversationFiles(agent));
}
