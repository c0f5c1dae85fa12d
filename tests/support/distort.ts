// A version of a CLI that nobody has tried: the real one, behind a wrapper that changes its number and its output.
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { put } from './pack.ts';
import { CLIS } from './sandbox.ts';

export const NEW_VERSION = '99.0.1';

/** `distort` gets each line of stdout as text, and drops it by giving nothing. It runs in the wrapper, so it stands alone. */
export function wrapCli(box, cli, distort = (line) => line, { version = NEW_VERSION, env = {} } = {}) {
  const starts = join(box.root, `${cli}-starts`);
  const real = cli === 'gemini' ? join(box.root, 'clis/gemini') : realpathSync(join(CLIS, cli));
  const code = `#!/usr/bin/env node
const args = process.argv.slice(2);
if (args[0] === '--version') { console.log('${version}'); process.exit(); }
require('node:fs').appendFileSync(${JSON.stringify(starts)}, args.join(' ').includes('=agentspawn-self-test') ? 'x' : '');
const env = { ...process.env, ...${JSON.stringify(env)} };
const child = require('node:child_process').spawn(${JSON.stringify(real)}, args, { env, stdio: [0, 'pipe', 2] });
require('node:readline').createInterface({ input: child.stdout }).on('line', (line) => {
  const changed = (${distort})(line.replace(/("claude_code_version":")[^"]*/, (_, key) => key + '${version}'));
  if (changed) console.log(changed);
});
process.on('SIGTERM', () => child.kill());
child.on('close', (code) => (process.exitCode = code ?? 1));
`;
  put(starts, '');
  put(join(box.root, 'bin', cli), code, 0o755);
  return { countSelfTestStarts: () => box.read(starts).length };
}
