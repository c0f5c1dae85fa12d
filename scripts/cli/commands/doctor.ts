import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { refuseConversationSandbox } from '../../backends/conversation.ts';
import type { Diagnosis, Installation } from '../../doctor/diagnosis.ts';
import { checkHooksLoaded } from '../../doctor/hooks-loaded.ts';
import { checkClaude, checkLogin, checkNode, checkPlaywright } from '../../doctor/programs.ts';
import { proveGates } from '../../doctor/proofs.ts';
import { checkSandbox } from '../../doctor/sandbox.ts';
import { checkSelfTests } from '../../doctor/self-test.ts';
import { checkSettings } from '../../doctor/settings.ts';
import { currentWorkspace, PACK } from '../../workspace/paths.ts';
import type { Answer } from '../answer.ts';

async function examine(setup: Installation, scratch: string): Promise<Diagnosis[]> {
  const claude = await checkClaude();
  const withClaude = claude.status === 'fail' ? [] : [await checkLogin(), await checkHooksLoaded(setup, scratch)];
  return [
    await checkNode(),
    claude,
    ...withClaude,
    ...(await checkSelfTests(setup)),
    await checkSandbox(),
    checkPlaywright(setup),
    ...checkSettings(setup),
    ...(await proveGates(setup, scratch)),
  ];
}

export async function doctor(): Promise<Answer> {
  refuseConversationSandbox();
  const workspace = currentWorkspace();
  const isPlugin = !existsSync(join(workspace, 'bin/agentspawn'));
  const scratch = mkdtempSync(join(tmpdir(), 'agentspawn-doctor-'));
  const checks = await examine({ workspace, pack: isPlugin ? PACK : workspace, isPlugin }, scratch).finally(() =>
    rmSync(scratch, { recursive: true, force: true }),
  );
  const ok = checks.every(({ status }) => status !== 'fail');
  const lines = checks.map(({ check, status, message }) => `${status.padEnd(4)}  ${check.padEnd(10)}  ${message}`);
  return { exit: ok ? 'fine' : 'no', json: { ok, checks }, text: lines.join('\n') };
}
