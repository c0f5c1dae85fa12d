import { expect, onTestFinished, test, vi } from 'vitest';
import { FILE_SUPPORT } from '../../scripts/backends/file-support.ts';
import { BACKENDS } from '../../scripts/backends/registry.ts';
import { runTurn } from '../../scripts/backends/turn.ts';
import { ACTS, REAL, script } from '../support/backends.ts';
import { PNG, pdfOf } from '../support/documents.ts';
import { sandbox } from '../support/scratch.ts';

const FILES = { 'a.png': PNG, 'a.pdf': pdfOf(['Total 12.50']) };

test.each(REAL)('%s: a PNG and a PDF reach the model just where the table says so', async (host) => {
  const box = await sandbox();
  vi.stubEnv('HOME', box.home);
  vi.stubEnv('CLAUDE_CONFIG_DIR', undefined);
  onTestFinished(() => vi.unstubAllEnvs());
  for (const [name, bytes] of Object.entries(FILES)) box.put(name, bytes);
  const open = host === 'codex' ? (path) => ({ tool: 'view_image', input: { path } }) : ACTS[host].read;
  script(
    box,
    Object.keys(FILES).map((name) => open(box.path(name))),
  );
  const turn = { cwd: box.workspace, env: box.env, prompt: 'Go.', permission: 'trial', tools: ['Read'] };
  const outcome = await runTurn(BACKENDS[host], turn, { timeoutMs: 120_000, slot: (work) => work() });

  const isSent = (name) => box.model.requests.at(-1).raw.includes(FILES[name].toString('base64'));
  const { image, pdf } = FILE_SUPPORT[host];
  expect({ image: isSent('a.png'), pdf: isSent('a.pdf') }).toEqual({ image: image > 0, pdf: pdf > 0 });
  // A trial is stored and shown, so it must not hold a copy of the file.
  expect(JSON.stringify(outcome)).not.toContain(PNG.toString('base64'));
});
