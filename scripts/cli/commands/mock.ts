import { loadDesign } from '../../agent/load.ts';
import { isServerName, locateMock } from '../../formats/mocks.ts';
import { readSource } from '../../formats/source.ts';
import { type Declaration, readDeclarations } from '../../mocks/declarations.ts';
import { inspectServer } from '../../mocks/inspect.ts';
import { writeMock } from '../../mocks/write.ts';
import type { Agent } from '../../workspace/agent.ts';
import { Failure } from '../../workspace/failure.ts';
import { shortPath } from '../../workspace/paths.ts';
import { count } from '../../workspace/text.ts';
import { findAgent } from '../agents.ts';
import type { Answer } from '../answer.ts';

function findServer(agent: Agent, server: string): Declaration {
  const { parts } = loadDesign(agent);
  const declarations = readDeclarations({ ...parts, agent, source: readSource(agent).value });
  const found = declarations.find(({ name }) => name === server);
  if (found) return found;
  const known = [...new Set(declarations.map(({ name }) => name))].join(', ');
  const briefFix = parts.brief
    ? "Give the brief `projects:` if the server is a project's."
    : `Finish the brief: it has errors, so its \`projects:\` were not read. \`agentspawn lint ${agent.name}\` shows them.`;
  const fix = known
    ? `Name one of: ${known}.`
    : `${briefFix} Or add the server with \`claude mcp add\`, or write its mock by hand.`;
  throw new Failure(
    'usage',
    `There is no server "${server}" in agent.md, in the .mcp.json of the brief's projects or the suite's repository or fixture, or in your own configuration. ${fix}`,
  );
}

export async function mock(name: string, server: string): Promise<Answer> {
  const agent = findAgent(name);
  if (!isServerName(server))
    throw new Failure('usage', `"${server}" cannot name a server. Use letters, digits, hyphens and underscores.`);
  const declaration = findServer(agent, server);
  const listed = await inspectServer(declaration, agent.dir);
  const file = locateMock(agent, server);
  const { added, updated, gone } = writeMock(file, listed);
  const lines = [
    `${server}, from ${shortPath(declaration.file)}, has ${count(listed.tools.length, 'tool')}. None was called.`,
    added.length > 0
      ? `Added to ${shortPath(file)}: ${added.join(', ')}. Write their replies there.`
      : `${shortPath(file)} has them all.`,
    ...(updated.length > 0 ? [`Added the keys that were missing from: ${updated.join(', ')}.`] : []),
    ...(gone.length > 0 ? [`The server no longer has: ${gone.join(', ')}. Remove them from the mock.`] : []),
  ];
  const tools = listed.tools.map((tool) => tool.name);
  return { json: { name: agent.name, server, file, tools, added, updated, gone }, text: lines.join('\n') };
}
