// What an earlier release's `ship` may have missed, where only a run of `validate` can say more.
import { hasKind } from '../dataset/rows.ts';
import { readSuite } from '../formats/suite.ts';
import type { Agent } from '../workspace/agent.ts';
import type { PortableVerdict } from '../workspace/local-records.ts';
import { isUnchecked } from '../workspace/misread.ts';

export function warnOfOlderTrials(agent: Agent, verdicts: PortableVerdict[]): string[] {
  const older = verdicts.map(({ environment }) => environment).filter(isUnchecked);
  const suite = older.length > 0 ? readSuite(agent).value : undefined;
  if (!suite) return [];
  const command = `agentspawn validate ${agent.name}`;
  const warnings: string[] = [];
  if (Object.values(suite.mocks ?? {}).some(({ tools }) => tools.some(({ inputSchema }) => inputSchema))) {
    warnings.push(
      `Its trials ran before mocks checked a call's arguments. Run \`${command}\` on the machine that ran them: only those with a call that the server would reject are paid for again.`,
    );
  }
  const isJudged =
    suite.cases.some((testCase) => hasKind(testCase, 'judge')) ||
    suite.gates.some(({ checks }) => checks.some(({ kind }) => kind === 'judge'));
  if (isJudged && older.some(({ backend }) => backend === 'codex')) {
    warnings.push(
      `In its trials, the judge was not shown the calls that Codex refused. If a \`judge:\` statement is about what the agent tried, run \`${command} --backend codex --fresh\`.`,
    );
  }
  return warnings;
}
