import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** A clone or install of the pack, or a workspace that `init` has copied it into. Its CLAUDE.md guides every build. */
export function isPackFolder(dir: string): boolean {
  return ['bin/agentspawn', 'templates/design-brief.md'].every((path) => existsSync(join(dir, path)));
}
