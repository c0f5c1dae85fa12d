import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { addUsage, type Backend, type Fault, NO_USAGE, type Turn } from '../backends/backend.ts';
import { claude } from '../backends/claude.ts';
import { findForcedModel } from '../backends/claude-account.ts';
import { runConfined } from '../backends/confine.ts';
import { cleanEnvironment } from '../backends/environment.ts';
import type { ProcessPool } from '../backends/pool.ts';
import { run } from '../backends/process.ts';
import { BACKENDS } from '../backends/registry.ts';
import type { CallControl } from '../backends/scheduler.ts';
import type { Outcome } from '../backends/transcript.ts';
import { runTurn } from '../backends/turn.ts';
import type {
  CommandSpec,
  Endpoint,
  Executor,
  Question,
  Route,
  SelfTestResult,
  SendTurn,
  Sharing,
  TrialSpec,
} from '../evals/run/executor.ts';
import { findRoute, JUDGE_ROUTE } from '../evals/run/routes.ts';
import type { BlobStore } from '../evals/store/blobs.ts';
import { mergeLayers, type Tree } from '../evals/tree.ts';
import type { Variant } from '../evals/types.ts';
import { installStandIn } from '../mocks/stand-in.ts';
import type { Host } from '../workspace/hosts.ts';
import { Confinement, dropPlaceholders, findSandboxFault, writeGitConfig } from './confinement.ts';
import { Endpoints } from './endpoints.ts';
import { collectChanges, type Folder, isolateEnvironment, layOut, withFolder } from './folder.ts';
import { cloneRepository } from './repository.ts';
import { SelfTests } from './self-test/self-test.ts';
import { installOutput } from './setup/output.ts';
import { Setups } from './setup/setups.ts';
import { SharedPlaces, type TrialPlace } from './shared-places.ts';

const COMMAND_TIMEOUT_SECONDS = 120;

export interface ExecutorOptions {
  /** The folders and files that the sandbox hides. */
  answerPaths?: string[];
  /** False for `--no-sandbox`. */
  sandbox?: boolean;
  endpoints?: Endpoints;
  selfTests?: SelfTests;
}

async function callModel(backend: Backend, turn: Turn, control: CallControl, pool?: ProcessPool): Promise<Outcome> {
  const watch: CallControl['watch'] = (event) => {
    if (event.type === 'end') control.onUsage(event.usage);
    return control.watch?.(event);
  };
  const limited = { ...turn, maxCostUsd: control.maxCostUsd };
  const watched = { ...control, watch };
  const outcome = await (pool?.runTurn(limited, watched) ?? runTurn(backend, limited, watched));
  if (outcome.usageIncomplete) control.onUnknownUsage();
  return outcome;
}

/** Does an evaluation's work in the real CLIs, each piece in a fresh folder outside the workspace. */
export class CliExecutor implements Executor {
  private readonly selfTests: SelfTests;
  private readonly endpoints: Endpoints;
  private readonly confinement: Confinement;
  private readonly setups: Setups;

  constructor(
    private readonly workspace: string,
    private readonly blobs: BlobStore,
    {
      answerPaths = [workspace],
      sandbox = true,
      endpoints = new Endpoints(workspace),
      selfTests = new SelfTests(workspace),
    }: ExecutorOptions = {},
  ) {
    this.endpoints = endpoints;
    this.selfTests = selfTests;
    this.confinement = new Confinement(sandbox, answerPaths, blobs);
    this.setups = new Setups(blobs, this.confinement, (spec, work) => this.inTree(spec, work));
  }

  converse<T>(spec: TrialSpec, work: (sendTurn: SendTurn) => Promise<T>): Promise<T> {
    return this.inTree(spec, (place) => this.converseIn(place, spec, work));
  }

  share(signal: AbortSignal): Sharing {
    const places = new SharedPlaces(
      {
        selfTests: this.selfTests,
        inTree: (spec, work) => this.inTree(spec, work),
        describeTurn: ({ variant }, folder) => this.describeTurn(variant, folder),
      },
      signal,
    );
    return {
      converse: async (spec, work) => {
        const place = await places.find(spec);
        return place ? this.converseIn(place, spec, work) : this.converse(spec, work);
      },
      close: () => places.close(),
    };
  }

  async ask(question: Question, control: CallControl): Promise<Outcome> {
    const fault = await this.findSelfTestFault(JUDGE_ROUTE, control);
    if (fault) return { reply: '', texts: [], calls: [], usage: NO_USAGE, exitCode: null, fault };
    return withFolder(this.workspace, async ({ cwd, tmp }) => {
      const env = cleanEnvironment(tmp, claude);
      const turn: Turn = { ...question, cwd, env, bare: true, permission: 'trial', tools: [], maxSteps: 4 };
      const outcome = await callModel(claude, turn, control);
      if (outcome.session) claude.forget?.(outcome.session);
      return outcome;
    });
  }

  runCommand(
    { command, repository, setup, tree, network, timeoutSeconds = COMMAND_TIMEOUT_SECONDS, trial }: CommandSpec,
    signal: AbortSignal,
  ): ReturnType<Executor['runCommand']> {
    return this.inTree({ repository, setup, tree, signal }, async ({ folder: { cwd, tmp } }) => {
      const sandbox = await this.confinement.confineCommand(network);
      // With no network, `npx` would try for over a minute to fetch a program that is not installed.
      const retries = sandbox && !network?.length && { npm_config_fetch_retries: '0' };
      const env = { ...cleanEnvironment(tmp), ...retries, AGENTSPAWN_TRIAL: join(tmp, 'trial.json') };
      writeFileSync(env.AGENTSPAWN_TRIAL, JSON.stringify(trial));
      const argv = ['sh', '-c', command];
      const options = { cwd, tmp, env, signal, timeoutMs: timeoutSeconds * 1000 };
      const exit = await (sandbox ? runConfined(argv, sandbox, options) : run(argv, options));
      return { ...exit, sandbox: sandbox !== undefined };
    });
  }

  findSandboxObstacle(shell?: { variant: Variant; layers: Tree[] }): Promise<string | undefined> {
    return shell ? this.confinement.findShellObstacle(shell.variant, shell.layers) : this.confinement.findObstacle();
  }

  selfTest(route: Route, signal: AbortSignal): Promise<SelfTestResult> {
    return this.selfTests.check(route, signal);
  }

  observes(host: Host, tool: string): boolean {
    return BACKENDS[host].observes(tool);
  }

  probe(host: Host, config: Variant['config']): Promise<Endpoint> {
    return this.endpoints.read(host, this.chooseModel(config));
  }

  private describeTurn({ backend, config }: Variant, folder: Folder): Turn {
    const env = cleanEnvironment(folder.tmp, BACKENDS[backend]);
    return { ...config, model: this.chooseModel(config), permission: 'trial', cwd: folder.cwd, env, prompt: '' };
  }

  private async converseIn<T>(
    { folder, start, installed, pool }: TrialPlace,
    { variant, mocks, turns }: TrialSpec,
    work: (sendTurn: SendTurn) => Promise<T>,
  ): Promise<T> {
    const backend = BACKENDS[variant.backend];
    const sandbox = await this.confinement.confineShell(variant, folder);
    const isHeld = sandbox !== undefined && !(await this.confinement.findShellObstacle(variant, [start]));
    const env = {
      ...isolateEnvironment(backend, folder),
      ...(sandbox && writeGitConfig(folder, installed?.untracked)),
    };
    if (mocks) {
      layOut(mocks, folder.mocks, this.blobs);
      env.PATH = installStandIn(folder.mocks, env.PATH);
    }
    const state = { tree: installed?.tree ?? start, usage: NO_USAGE, session: undefined as string | undefined };
    const sendTurn: SendTurn = async (prompt, control) => {
      const resume = state.session ? { session: state.session, usage: state.usage } : undefined;
      const turn: Turn = {
        ...this.describeTurn(variant, folder),
        env,
        ...(sandbox && { sandbox, scratch: dirname(folder.tmp) }),
        prompt,
        ...(turns > 1 && { keep: true, resume }),
      };
      const outcome = await callModel(backend, turn, control, pool);
      state.session = outcome.session ?? state.session;
      // An agent that shares its folder runs no code but ours, so without a call there is nothing to look for.
      const found =
        pool && outcome.calls.length === 0
          ? {}
          : collectChanges(folder.cwd, state.tree, this.blobs, installed?.untracked);
      const changes = sandbox ? dropPlaceholders(found, state.tree) : found;
      state.tree = mergeLayers([state.tree, changes]);
      state.usage = addUsage(state.usage, outcome.usage);
      const version = outcome.version ?? (await this.selfTests.readVersion(variant.backend));
      // Claude Code can update itself in the middle of a run.
      const unread = outcome.version
        ? await this.findSelfTestFault(findRoute(variant, turns), control, version)
        : undefined;
      return {
        ...outcome,
        fault: unread ?? findSandboxFault(outcome.calls) ?? outcome.fault,
        changes,
        version,
        sandbox: isHeld,
      };
    };
    try {
      return await work(sendTurn);
    } finally {
      if (state.session && !pool) backend.forget?.(state.session);
    }
  }

  /** The user's settings can overrule a subagent's own choice. */
  private chooseModel({ model, definition }: Variant['config']): string | undefined {
    const forced = definition && findForcedModel(this.workspace);
    return forced ? forced.model : model;
  }

  private async inTree<T>(
    { repository, setup, tree, signal }: Pick<TrialSpec, 'repository' | 'setup' | 'tree' | 'signal'>,
    work: (place: TrialPlace) => Promise<T>,
  ): Promise<T> {
    const cached = setup && (await this.setups.prepare(setup, repository, signal));
    return withFolder(this.workspace, async (folder) => {
      const start = repository ? await cloneRepository(repository, tree, folder.cwd) : tree;
      layOut(start, folder.cwd, this.blobs);
      if (!cached) return work({ folder, start });
      const installed = await installOutput(cached, cached.files, { cwd: folder.cwd, tree: start, start: setup.tree });
      return work({ folder, start, installed });
    });
  }

  private async findSelfTestFault(route: Route, { signal }: CallControl, version?: string): Promise<Fault | undefined> {
    const result = await this.selfTests.check(route, signal, version);
    if (result.status === 'passed' || result.status === 'unreached') return undefined;
    return { cause: result.status === 'failed' ? 'unobserved' : 'cancelled', message: result.message, isSetup: true };
  }
}
