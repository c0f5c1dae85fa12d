import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { PACK } from '../workspace/paths.ts';
import { shellWord } from '../workspace/text.ts';

const COMMAND = 'agentspawn-stand-in';

/** It names no path, so it is the same in every trial and on every machine. */
export function declareStandIn(server: string): object {
  return { type: 'stdio', command: COMMAND, args: [server] };
}

/** Writes the command that serves the mocks in `dir`, and gives the PATH on which a CLI finds it. */
export function installStandIn(dir: string, path = ''): string {
  const program = [process.execPath, join(PACK, 'bin', 'agentspawn'), 'replay'].map(shellWord).join(' ');
  writeFileSync(join(dir, COMMAND), `#!/bin/sh\nexec ${program} ${shellWord(dir)}/"$1.json"\n`, { mode: 0o755 });
  return [dir, path].join(delimiter);
}
