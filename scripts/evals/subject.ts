import { join } from 'node:path';
import type { Backend, Turn } from '../backends/backend.ts';
import type { Case } from '../formats/suite.ts';
import type { Built } from '../lint/agent.ts';
import {
  type Blueprint,
  type Placement,
  planLayout,
  preloadedSkills,
  resolveModel,
  resolveServers,
  resolveTools,
  skillsAsText,
} from '../render/blueprint.ts';
import { resolveHooks } from '../render/claude.ts';
import { promptOn } from '../render/hosts.ts';
import { render } from '../render/render.ts';
import { Failure } from '../workspace/failure.ts';
import { hashValue } from '../workspace/hash.ts';
import type { Host } from '../workspace/hosts.ts';
import { Contents, type Tree } from './contents.ts';

/** The agent, or the bare model that it is compared with. */
export type Arm = 'agent' | 'baseline';

export interface Setup {
  /** What is installed in the trial's folder. */
  files: Tree;
  turn: Pick<Turn, 'agent' | 'instructions' | 'model' | 'tools' | 'hooks' | 'mcpServers'>;
}

/** An agent made ready for trials on one back end. */
export interface Subject extends Built {
  backend: Backend;
  contents: Contents;
  fixtureTree: Tree;
  arms: Record<Arm, Setup>;
}

/** What the turn must add for the installed agent to be the one that answers. */
function roleOf(built: Built, host: Host, placement: Placement): Setup['turn'] {
  const { brief, source } = built;
  if (placement.target === 'standalone') {
    return host === 'claude' && source.skills.length > 0 ? { tools: [...resolveTools(built), 'Skill'] } : {};
  }
  // Only Claude Code can run a subagent as the main conversation. The others get the text of its native file.
  if (host !== 'claude') return { instructions: promptOn(host, built, placement) };
  // As a subagent it starts with its skills loaded. `--agent` does not load them, so they join its prompt.
  const layout = planLayout(brief.name, placement);
  return {
    agent: brief.name,
    instructions: skillsAsText(preloadedSkills(built), layout),
    hooks: resolveHooks(built, layout),
  };
}

/** As it would be rendered with this model adopted, so that the trials of a comparison still count after that. */
function onModel({ brief, source }: Built, model: string): Blueprint {
  const { data } = source.definition;
  const definition = { ...source.definition, data: data.model ? { ...data, model } : data };
  return { brief: { ...brief, model }, source: { ...source, definition } };
}

export function prepare(built: Built, backend: Backend, model = resolveModel(built, backend.name)): Subject {
  const contents = new Contents(built.agent);
  // A user-level agent is tried as a project's: the two differ only in where their files lie.
  const placement: Placement =
    built.brief.target === 'standalone' ? { target: 'standalone', outerRules: [] } : { target: 'project' };
  const files = render(backend.name, model ? onModel(built, model) : built, placement);
  const taken = [...built.fixture.files, ...built.suite.cases.flatMap((testCase) => Object.keys(testCase.files))];
  const clash = files.find(({ path }) => taken.includes(path));
  if (clash)
    throw new Failure(
      'usage',
      `${built.suite.file}:1: A trial cannot hold both the agent's ${clash.path} and the suite's. Rename the suite's.`,
    );

  const servers = resolveServers(built);
  const shared = {
    model,
    tools: resolveTools(built),
    mcpServers: Object.keys(servers).length > 0 ? servers : undefined,
  };
  return {
    ...built,
    backend,
    contents,
    fixtureTree: Object.fromEntries(
      built.fixture.files.map((path) => [path, contents.addFile(join(built.fixture.dir, path))]),
    ),
    arms: {
      agent: { files: contents.addAll(files), turn: { ...shared, ...roleOf(built, backend.name, placement) } },
      baseline: { files: {}, turn: shared },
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
