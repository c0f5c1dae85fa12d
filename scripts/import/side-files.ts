// The files that imported cases need beside the suite. One that is there already keeps what it has.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { locateMock, type Mocks, type MockTool } from '../formats/mocks.ts';
import { writeMock } from '../mocks/write.ts';
import { type Agent, SUITE } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { writeAtomic } from '../workspace/files.ts';
import { hashValue } from '../workspace/hash.ts';
import { shortPath } from '../workspace/paths.ts';
import { type ForeignTest, isSkipped, type Skipped } from './types.ts';

export function writeSchemas(agent: Agent, tests: ForeignTest[]): void {
  const checks = tests.flatMap(({ assertions }) => assertions.flatMap((item) => (isSkipped(item) ? [] : item.checks)));
  for (const { args, schemaText } of checks) {
    const file = schemaText && join(agent.dir, dirname(SUITE), args[0] ?? '');
    if (file && !existsSync(file)) writeAtomic(file, schemaText);
  }
}

/** A case can only change the replies of a tool that its server's mock has, so the cases' own tools are added too. */
export function writeMocks(agent: Agent, present: Mocks, shared: Mocks, tests: ForeignTest[]): Skipped[] {
  const servers = new Set([shared, ...tests.map(({ mocks }) => mocks ?? {})].flatMap(Object.keys));
  return [...servers].flatMap((server) => {
    const file = locateMock(agent, server);
    const answering = shared[server]?.tools ?? [];
    const ofCases = tests
      .flatMap(({ mocks }) => mocks?.[server]?.tools ?? [])
      .map((tool) => ({ ...tool, replies: [] }));
    const all: MockTool[] = [...answering, ...ofCases];
    try {
      writeMock(file, {
        tools: all.filter(({ name }, index) => all.findIndex((tool) => tool.name === name) === index),
      });
    } catch (error) {
      if (error instanceof Failure) return { where: `the mock of ${server}`, why: error.message };
      throw error;
    }
    const differs = ({ name, replies }: MockTool): boolean =>
      present[server]?.tools.some((tool) => tool.name === name && hashValue(tool.replies) !== hashValue(replies)) ??
      false;
    return answering.filter(differs).map(({ name }) => ({
      where: `the mock of ${server}, ${name}`,
      why: `${shortPath(file)} already has this tool, and keeps its own replies.`,
    }));
  });
}
