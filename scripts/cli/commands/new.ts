import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Agent, agentAt, BRIEF, isAgentName, SUITE } from '../../workspace/agent.ts';
import { Failure } from '../../workspace/failure.ts';
import { writeAtomic } from '../../workspace/files.ts';
import type { Kind } from '../../workspace/forms.ts';
import { currentWorkspace, shortPath } from '../../workspace/paths.ts';
import { fillTemplate } from '../../workspace/templates.ts';
import { bullets } from '../../workspace/text.ts';
import type { Answer } from '../answer.ts';
import { FITTINGS } from './scaffold-text.ts';

const NOTES = ['classification', 'interview', 'research', 'decisions'].map((note) => `notes/${note}.md`);
const TEMPLATES = [...NOTES.map((note) => [note, note] as const), [BRIEF, BRIEF], [SUITE, 'test-cases.md']] as const;

export function newAgent(name: string): Agent {
  if (isAgentName(name)) return agentAt(currentWorkspace(), name);
  throw new Failure(
    'usage',
    `"${name}" cannot name an agent. Use up to 64 lower-case letters, digits and hyphens, as in invoice-check.`,
  );
}

/** Writes the notes, brief and suite that are missing, and gives their paths. */
export function scaffold(agent: Agent, kind: Kind = 'agent'): string[] {
  const missing = TEMPLATES.filter(([path]) => !existsSync(join(agent.dir, path)));
  for (const [path, template] of missing) {
    const text = fillTemplate(template, { name: agent.name });
    writeAtomic(join(agent.dir, path), FITTINGS[kind][path]?.(text) ?? text);
  }
  return missing.map(([path]) => path);
}

export function create(name: string, { kind }: { kind?: Kind } = {}): Answer {
  const agent = newAgent(name);
  const created = scaffold(agent, kind);
  if (created.length === 0)
    throw new Failure('usage', `${name} already exists. \`agentspawn status ${name}\` shows its next step.`);
  return { json: { name, dir: agent.dir, created }, text: `Created in ${shortPath(agent.dir)}:\n${bullets(created)}` };
}
