import { hasShell } from '../../backends/sandbox.ts';
import type { Cell } from '../cells.ts';
import type { Executor } from '../run/executor.ts';

/** What the user should hear before these cells run. Codex has a shell whatever its tools are. */
export async function listSandboxNotices(cells: Cell[], executor: Executor): Promise<string[]> {
  const notices = new Set<string>();
  for (const { variant, testCase } of new Set(cells)) {
    const { fixture, files } = testCase.start;
    const forShell =
      (hasShell(variant.config.tools) || variant.backend === 'codex') &&
      (await executor.findSandboxObstacle?.({ variant, layers: [fixture, files, variant.files] }));
    const forChecks = testCase.checks.some(({ kind }) => kind === 'run') && (await executor.findSandboxObstacle?.());
    const forSetup = testCase.start.setup && (await executor.findSandboxObstacle?.());
    if (forSetup) notices.add(`The set-up is not confined by the sandbox, and runs as you. ${forSetup}`);
    if (forShell)
      notices.add(`The agent's shell is not confined by the sandbox, and runs commands as you. ${forShell}`);
    if (forChecks) notices.add(`\`run\` checks are not confined by the sandbox, and run as you. ${forChecks}`);
  }
  return [...notices];
}
