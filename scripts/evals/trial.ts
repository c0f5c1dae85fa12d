import { addUsage, type Backend, NO_USAGE, type Turn } from '../backends/backend.ts';
import { cleanEnvironment } from '../backends/environment.ts';
import { programVersion } from '../backends/process.ts';
import type { Control } from '../backends/turn.ts';
import { clip } from '../workspace/text.ts';
import type { Caller } from './caller.ts';
import { applyChanges, type Tree } from './contents.ts';
import { inFolder } from './folder.ts';
import { newTrialId, type Trial } from './store.ts';
import type { Subject } from './subject.ts';

const MAX_TOOL_OUTPUT_CHARS = 8000;

const versions = new Map<Backend, Promise<string | undefined>>();

/** For a CLI that does not give its version in its output. It is asked once. */
function versionOf(backend: Backend, { env }: Turn): Promise<string | undefined> {
  if (!versions.has(backend)) versions.set(backend, programVersion(backend.command, env));
  return versions.get(backend) as Promise<string | undefined>;
}

export interface Script {
  key: string;
  tree: Tree;
  turn: Partial<Turn>;
  prompts: string[];
  watch?: Control['watch'];
}

/** Holds one conversation in a fresh folder, and records what was said, called and changed in each turn. */
export function runTrial(subject: Subject, script: Script, caller: Caller): Promise<Trial> {
  const { backend, contents } = subject;
  return inFolder(subject, script.tree, async ({ cwd, tmp, home }) => {
    const env = { ...cleanEnvironment(tmp, backend), ...backend.isolate?.(home) };
    const defaultEndpoint = backend.usesDefaultEndpoint(env);
    const trial: Trial = {
      key: script.key,
      id: newTrialId(),
      turns: [],
      usage: NO_USAGE,
      defaultEndpoint,
      commands: {},
      judgements: {},
    };
    const keep = script.prompts.length > 1;
    let tree = script.tree;
    let session: string | undefined;
    const watch: Control['watch'] = (event) => {
      if (event.type === 'start') session = event.session;
      return script.watch?.(event);
    };
    try {
      for (const prompt of script.prompts) {
        const resume = session ? { session, usage: trial.usage } : undefined;
        const turn: Turn = { ...script.turn, permission: 'trial', cwd, env, prompt, keep, resume };
        const { reply, texts, calls, usage, model, version } = await caller.call(backend, turn, watch);
        const changes = contents.collect(cwd, tree);
        tree = applyChanges(tree, changes);
        const clipped = calls.map((call) => ({ ...call, output: clip(call.output, MAX_TOOL_OUTPUT_CHARS) }));
        trial.turns.push({ prompt, reply, texts, calls: clipped, changes });
        Object.assign(trial, {
          usage: addUsage(trial.usage, usage),
          model,
          version: version ?? (await versionOf(backend, turn)),
        });
      }
      return trial;
    } finally {
      if (session) backend.forget?.(session);
    }
  });
}
