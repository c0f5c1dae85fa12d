import { join } from 'node:path';
import type { Fixture } from '../agent/fixture.ts';
import { error, type FileFinding, type Place, warning } from '../formats/finding.ts';
import { mergeMocks } from '../formats/merge-mocks.ts';
import { locateMock, MOCKS, type Mocks, readMocks } from '../formats/mocks.ts';
import type { Suite, SuiteCase } from '../formats/suite.ts';
import { splitMcpTool } from '../formats/tools.ts';
import { type Agent, listUsedAgents } from '../workspace/agent.ts';
import { clip } from '../workspace/text.ts';

/** A check on a misspelt tool could never fail, and a grant of one gives nothing. */
export function lintMockedTool(rule: string, place: Place, mocks: Mocks = {}): FileFinding[] {
  const { server = '', tool } = splitMcpTool(rule) ?? {};
  const names = Object.hasOwn(mocks, server) ? mocks[server]?.tools.map(({ name }) => name) : undefined;
  const asHostNames = (name: string): string => name.replace(/[^\w-]/g, '_');
  if (!names || !tool || tool.includes('*') || names.map(asHostNames).includes(asHostNames(tool))) return [];
  const message = `The mock of ${server} has no tool \`${tool}\`. Name one of ${clip(names.join(', '), 300)}, or add it to ${MOCKS}/${server}.yaml.`;
  return [error(place, 'mock', message)];
}

function lintOverrides(
  { file, mocks = {} }: Suite,
  { line, mocks: overrides = {} }: SuiteCase,
  name: string,
): FileFinding[] {
  return Object.entries(overrides).flatMap(([server, { tools }]) => {
    if (Object.hasOwn(mocks, server))
      return tools.flatMap((tool) => lintMockedTool(`mcp__${server}__${tool.name}`, { file, line }, mocks));
    const message = `This case changes the replies of ${server}, which has no valid mock. Run \`agentspawn mock ${name} ${server}\`.`;
    return error({ file, line }, 'mock', message);
  });
}

/** `agentspawn mock` writes the tools alone, and their replies are easily forgotten. */
function lintSilentMocks(agent: Agent, { mocks = {} }: Suite, cases: SuiteCase[]): FileFinding[] {
  return Object.entries(mocks).flatMap(([server, mock]) => {
    const tools = [mock, ...cases.map((own) => own.mocks?.[server])].flatMap((part) => part?.tools ?? []);
    if (tools.length === 0 || tools.some(({ replies }) => replies.length > 0)) return [];
    const message = `No tool of ${server} has a reply, so every call will fail. Write some under \`replies:\`.`;
    return warning({ file: locateMock(agent, server), line: 1 }, 'mock', message);
  });
}

export function lintMocks(agent: Agent, suite: Suite, fixture?: Fixture): FileFinding[] {
  const cases = [...suite.cases, ...(suite.examples ? [suite.examples] : [])];
  const checks = [...suite.gates, ...cases.flatMap(({ turns }) => turns)].flatMap((part) => part.checks);
  // A case may change the replies that a used agent gets, and check its calls.
  const mocks = mergeMocks([suite.mocks, ...listUsedAgents(agent).map((used) => readMocks(used).value)]);
  const exposed = 'Every trial could read the replies in this folder. Name another, such as fixtures/repo.';
  return [
    ...cases.flatMap((testCase) => lintOverrides({ ...suite, mocks }, testCase, agent.name)),
    ...lintSilentMocks(agent, suite, cases),
    ...checks
      .filter(({ kind }) => kind.startsWith('tool'))
      .flatMap(({ kind, args, line }) =>
        args
          .slice(0, kind.includes('before') ? 2 : 1)
          .filter((tool) => !tool.includes('{{'))
          .flatMap((tool) => lintMockedTool(tool, { file: suite.file, line }, mocks)),
      ),
    ...(suite.fixture && fixture?.dir === join(agent.dir, MOCKS) ? [error(suite.fixture.place, 'mock', exposed)] : []),
  ];
}
