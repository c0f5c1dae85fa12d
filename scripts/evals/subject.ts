import { join } from 'node:path';
import type { Backend, Turn } from '../backends/backend.ts';
import type { LoadedAgent } from '../formats/agent.ts';
import type { Case } from '../formats/suite.ts';
import type { Placement } from '../render/blueprint.ts';
import { configureAgent } from '../render/config.ts';
import { Failure } from '../workspace/failure.ts';
import { hashValue } from '../workspace/hash.ts';
import { Contents, type Tree } from './contents.ts';

/** The agent, or the bare model that it is compared with. */
export type Arm = 'agent' | 'baseline';

export interface Setup {
  /** What is installed in the trial's folder. */
  files: Tree;
  turn: Pick<Turn, 'agent' | 'instructions' | 'model' | 'tools' | 'hooks' | 'mcpServers'>;
}

/** An agent made ready for trials on one back end. */
export interface Subject extends LoadedAgent {
  backend: Backend;
  contents: Contents;
  fixtureTree: Tree;
  arms: Record<Arm, Setup>;
}

export function prepare(built: LoadedAgent, backend: Backend, model?: string): Subject {
  const contents = new Contents(built.agent);
  // A user-level agent is tried as a project's: the two differ only in where their files lie.
  const placement: Placement =
    built.brief.target === 'standalone' ? { target: 'standalone', outerRules: [] } : { target: 'project' };
  const { files, tools, turn } = configureAgent(built, backend.name, placement, { model });
  const taken = [...built.fixture.files, ...built.suite.cases.flatMap((testCase) => Object.keys(testCase.files))];
  const clash = files.find(({ path }) => taken.includes(path));
  if (clash)
    throw new Failure(
      'usage',
      `${built.suite.file}:1: A trial cannot hold both the agent's ${clash.path} and the suite's. Rename the suite's.`,
    );

  return {
    ...built,
    backend,
    contents,
    fixtureTree: Object.fromEntries(
      built.fixture.files.map((path) => [path, contents.addFile(join(built.fixture.dir, path))]),
    ),
    arms: {
      agent: { files: contents.addAll(files), turn },
      baseline: { files: {}, turn: { model: turn.model, tools, mcpServers: turn.mcpServers } },
    },
  };
}

/** The files that a case starts with, less the agent's own. */
export function caseTree({ fixtureTree, contents }: Subject, { files }: Case): Tree {
  const overlay = Object.entries(files).map(([path, text]) => ({ path, content: Buffer.from(text) }));
  return { ...fixtureTree, ...contents.addAll(overlay) };
}

/** Names everything that decides what happens in a trial. Checks are no part of it, so changing one reruns nothing. */
export function runKey(subject: Subject, arm: Arm, testCase: Case): string {
  const prompts = testCase.turns.map((turn) => turn.prompt);
  return hashValue([subject.backend.name, subject.arms[arm], testCase.id, caseTree(subject, testCase), prompts]).slice(
    0,
    24,
  );
}
