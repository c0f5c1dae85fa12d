import { join } from 'node:path';
import { put } from './pack.ts';

export const REAL = ['claude', 'codex', 'gemini'];

const exec = (cmd) => ({ tool: 'exec_command', input: { cmd } });

/** The same three acts, as each CLI's model would ask for them. */
export const ACTS = {
  claude: {
    read: (file_path) => ({ tool: 'Read', input: { file_path } }),
    write: (file_path) => ({ tool: 'Write', input: { file_path, content: 'Text.' } }),
    shell: (command) => ({ tool: 'Bash', input: { command } }),
  },
  codex: {
    read: (path) => exec(`cat '${path}'`),
    write: (path) => exec(`apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+Text.\n*** End Patch\nEND`),
    shell: exec,
  },
  gemini: {
    read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
    write: (file_path) => ({ tool: 'write_file', input: { file_path, content: 'Text.' } }),
    shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  },
};

/** The model takes these steps in order. A step may be a function of the request. */
export function script(box, steps) {
  const queue = [...steps];
  box.model.respond = (request) => {
    const step = queue.shift();
    return typeof step === 'function' ? step(request) : step;
  };
}

/** Cursor's CLI cannot be had from npm or pointed at another API. This prints what its documentation describes. */
export function fakeCursor(box) {
  const calls = join(box.root, 'cursor-calls.jsonl');
  const code = `#!/usr/bin/env node
const fs = require('node:fs');
if (process.argv[2] === '--version') { console.log('2026.12.1'); process.exit(); }
const { CURSOR_API_KEY: key, CURSOR_CONFIG_DIR: config } = process.env;
const call = { args: process.argv.slice(2), input: fs.readFileSync(0, 'utf8'), key, config };
fs.appendFileSync(${JSON.stringify(calls)}, JSON.stringify(call) + '\\n');
console.log(JSON.stringify({ type: 'system', subtype: 'init', session_id: 'chat', model: 'fake' }));
console.log(JSON.stringify({ type: 'result', subtype: 'success', is_error: false, result: 'ok' }));
`;
  put(join(box.root, 'bin/cursor-agent'), code, 0o755);
  return () =>
    box
      .read(calls)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
}
