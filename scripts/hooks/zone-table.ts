import { BRIEF } from '../workspace/agent.ts';
import { PROGRAM_FOLDER } from '../workspace/paths.ts';

/** Who may write a part of an agent's folder, and from when. */
export type Zone = 'open' | 'source' | 'manual' | 'install' | 'program';

const ZONES = new Map<string, Zone>([
  ['notes', 'open'],
  ['evals', 'open'],
  [BRIEF, 'open'],
  ['readme.md', 'manual'],
  ['maintenance.md', 'manual'],
  ...['claude.md', 'claude.local.md', 'agents.md', 'gemini.md', '.mcp.json'].map((name) => [name, 'install'] as const),
  ...['.claude', '.codex', '.gemini', '.cursor', '.agents'].map((name) => [name, 'install'] as const),
  [PROGRAM_FOLDER, 'program'],
]);

/** Only the first step decides, so `skills/x/README.md` is source like the rest of `skills/`. */
export function findZone([first = '', ...rest]: string[]): Zone {
  const zone = ZONES.get(first.toLowerCase()) ?? 'source';
  return first.toLowerCase().endsWith('.md') && rest.length > 0 ? 'source' : zone;
}

/** What a scan need not look into: it is free, or it is sealed. These may be large. */
export const UNSCANNED = new Set([
  '.git',
  ...[...ZONES].flatMap(([name, zone]) => (zone === 'open' || zone === 'program' ? name : [])),
]);
