import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addUsage, type Backend, NO_USAGE, type Turn } from '../../backends/backend.ts';
import { claude } from '../../backends/claude.ts';
import { cleanEnvironment } from '../../backends/environment.ts';
import { type Exit, programVersion, run } from '../../backends/process.ts';
import { BACKENDS } from '../../backends/registry.ts';
import type { Outcome } from '../../backends/transcript.ts';
import { runTurn } from '../../backends/turn.ts';
import { installStandIn } from '../../mocks/stand-in.ts';
import type { Host } from '../../workspace/hosts.ts';
import type { BlobStore } from '../store/blobs.ts';
import { mergeLayers, type Tree } from '../tree.ts';
import type { CallControl, CommandSpec, Executor, Question, SendTurn, TrialSpec } from './executor.ts';
import { collectChanges, type Folder, layOut, withFolder } from './folder.ts';

const COMMAND_TIMEOUT_MS = 120_000;

async function callModel(backend: Backend, turn: Turn, control: CallControl): Promise<Outcome> {
  const watch: CallControl['watch'] = (event) => {
    if (event.type === 'end') control.onUsage(event.usage);
    return control.watch?.(event);
  };
  const outcome = await runTurn(backend, { ...turn, maxCostUsd: control.maxCostUsd }, { ...control, watch });
  if (outcome.usageIncomplete) control.onUnknownUsage();
  return outcome;
}

function isolateEnvironment(backend: Backend, { tmp, home }: Folder): NodeJS.ProcessEnv {
  return { ...cleanEnvironment(tmp, backend), ...backend.isolate?.(home) };
}

/** Does an evaluation's work in the real CLIs, each piece in a fresh folder outside the workspace. */
export class CliExecutor implements Executor {
  private readonly versions = new Map<Backend, Promise<string | undefined>>();

  constructor(
    private readonly workspace: string,
    private readonly blobs: BlobStore,
  ) {}

  converse<T>({ variant, tree, mocks, turns }: TrialSpec, work: (sendTurn: SendTurn) => Promise<T>): Promise<T> {
    const backend = BACKENDS[variant.backend];
    return this.inFolder(tree, async (folder) => {
      const env = isolateEnvironment(backend, folder);
      if (mocks) {
        layOut(mocks, folder.mocks, this.blobs);
        env.PATH = installStandIn(folder.mocks, env.PATH);
      }
      const state = { tree, usage: NO_USAGE, session: undefined as string | undefined };
      const sendTurn: SendTurn = async (prompt, control) => {
        const resume = state.session ? { session: state.session, usage: state.usage } : undefined;
        const turn: Turn = {
          ...variant.config,
          permission: 'trial',
          cwd: folder.cwd,
          env,
          prompt,
          keep: turns > 1,
          resume,
        };
        const outcome = await callModel(backend, turn, control);
        state.session = outcome.session ?? state.session;
        const changes = collectChanges(folder.cwd, state.tree, this.blobs);
        state.tree = mergeLayers([state.tree, changes]);
        state.usage = addUsage(state.usage, outcome.usage);
        return { ...outcome, changes, version: outcome.version ?? (await this.readVersion(backend, env)) };
      };
      try {
        return await work(sendTurn);
      } finally {
        if (state.session) backend.forget?.(state.session);
      }
    });
  }

  ask(question: Question, control: CallControl): Promise<Outcome> {
    return this.inFolder({}, async ({ cwd, tmp }) => {
      const env = cleanEnvironment(tmp, claude);
      const turn: Turn = { ...question, cwd, env, bare: true, permission: 'trial', tools: [], maxSteps: 4 };
      const outcome = await callModel(claude, turn, control);
      if (outcome.session) claude.forget?.(outcome.session);
      return outcome;
    });
  }

  runCommand({ command, tree, trial }: CommandSpec, signal: AbortSignal): Promise<Exit> {
    return this.inFolder(tree, ({ cwd, tmp }) => {
      const env = { ...cleanEnvironment(tmp), AGENTSPAWN_TRIAL: join(tmp, 'trial.json') };
      writeFileSync(env.AGENTSPAWN_TRIAL, JSON.stringify(trial));
      return run(['sh', '-c', command], { cwd, env, signal, timeoutMs: COMMAND_TIMEOUT_MS });
    });
  }

  observes(host: Host, tool: string): boolean {
    return BACKENDS[host].observes(tool);
  }

  probe(host: Host, model: string | undefined): ReturnType<Executor['probe']> {
    const backend = BACKENDS[host];
    return this.inFolder({}, async (folder) => {
      const env = isolateEnvironment(backend, folder);
      const defaultEndpoint = backend.usesDefaultEndpoint(env);
      return {
        model: await backend.resolveModel(model, env, folder.cwd),
        defaultEndpoint,
        costKnown: backend.reportsCost && defaultEndpoint,
      };
    });
  }

  private inFolder<T>(tree: Tree, work: (folder: Folder) => Promise<T>): Promise<T> {
    return withFolder(this.workspace, (folder) => {
      layOut(tree, folder.cwd, this.blobs);
      return work(folder);
    });
  }

  /** For a CLI that does not give its version in its output. It is asked once. */
  private readVersion(backend: Backend, env: NodeJS.ProcessEnv): Promise<string | undefined> {
    const version = this.versions.get(backend) ?? programVersion(backend.command, env);
    this.versions.set(backend, version);
    return version;
  }
}
