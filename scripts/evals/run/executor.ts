import type { Exit } from '../../backends/process.ts';
import type { CallControl } from '../../backends/scheduler.ts';
import type { Outcome } from '../../backends/transcript.ts';
import type { Setup } from '../../formats/suite.ts';
import type { Host } from '../../workspace/hosts.ts';
import type { Changes, Tree } from '../tree.ts';
import type { Checkout, Variant } from '../types.ts';

export type SendTurn = (
  prompt: string,
  control: CallControl,
) => Promise<Outcome & { changes: Changes; sandbox?: boolean }>;

/** A set-up with the files that it runs on: a case's start, with nothing of the agent's. */
export interface SetupSpec extends Setup {
  tree: Tree;
  timeoutSeconds?: number;
}

export interface TrialSpec {
  variant: Variant;
  repository?: Checkout;
  setup?: SetupSpec;
  /** The folder in which it starts, the variant's own files included. */
  tree: Tree;
  mocks?: Tree;
  turns: number;
  /** Stops the set-up. */
  signal?: AbortSignal;
}

/** One call to Claude, with no tools and no history, for an answer that fits `schema`. */
export interface Question {
  model: string;
  instructions: string;
  prompt: string;
  schema: object;
}

export interface CommandSpec {
  command: string;
  repository?: Checkout;
  setup?: SetupSpec;
  tree: Tree;
  network?: string[];
  timeoutSeconds?: number;
  /** What the file named by `$AGENTSPAWN_TRIAL` holds. */
  trial: object;
}

export type Endpoint = Pick<Variant, 'modelName' | 'model' | 'defaultEndpoint' | 'costKnown'>;

/** One way in which an evaluation drives a CLI. A standalone agent, a skill and a trigger each run in a `conversation`. */
export interface Route {
  backend: Host;
  kind: 'subagent' | 'conversation' | 'judge';
  /** What it needs beyond a single turn with tools. */
  uses: ('resume' | 'skill' | 'delegation')[];
}

/** `unreached`: the CLI never asked the scripted API, so nothing is known. */
export type SelfTestResult = { status: 'passed' } | { status: 'failed' | 'unreached' | 'cancelled'; message: string };

export interface Sharing extends Pick<Executor, 'converse'> {
  close(): Promise<void>;
}

/** All that an evaluation does to the world outside. scripts/executor/ does it with the real CLIs. */
export interface Executor {
  /** Holds one conversation, and clears up after it. */
  converse<T>(spec: TrialSpec, work: (sendTurn: SendTurn) => Promise<T>): Promise<T>;
  /** For many trials that start alike: those that safely can share their folder and processes until `close`. */
  share?(signal: AbortSignal): Sharing;
  ask(question: Question, control: CallControl): Promise<Outcome>;
  /** A command that is cut short has the code `null`. */
  runCommand(spec: CommandSpec, signal: AbortSignal): Promise<Exit & { sandbox?: boolean }>;
  /** Why the sandbox would not hold this shell or, given none, a `run` check. */
  findSandboxObstacle?(shell?: { variant: Variant; layers: Tree[] }): Promise<string | undefined>;
  /** Whether the installed CLI's output is read rightly on this route. This calls no model. */
  selfTest?(route: Route, signal: AbortSignal): Promise<SelfTestResult>;
  /** Whether calls to this tool show in that back end's output. */
  observes(backend: Host, tool: string): boolean;
  /** Which model would answer, and where. This makes no model call. */
  probe(backend: Host, config: Variant['config']): Promise<Endpoint>;
}
