// Runs the real CLI as a trial would, with a script in the model's place.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Event, Turn } from '../../backends/backend.ts';
import type { ProcessPool } from '../../backends/pool.ts';
import { BACKENDS } from '../../backends/registry.ts';
import type { Outcome } from '../../backends/transcript.ts';
import { runTurn } from '../../backends/turn.ts';
import type { TestedCli } from '../../backends/versions.ts';
import type { Route } from '../../evals/run/executor.ts';
import { withFolder } from '../folder.ts';
import { type ReceivedRequest, type ScriptedApi, type ScriptedStep, withScriptedApi } from './api.ts';
import { buildEnvironment, CLIS, type CliProfile, MODEL, NOTE } from './clis.ts';

const TIMEOUT_MS = 60_000;
/** A CLI that goes on asking is stopped, since the script would answer it for ever. */
const MOST_REQUESTS = 20;

export const AGENT = 'self-test';
export const INSTRUCTIONS = 'These are the planted instructions.';
export const NOTE_TEXT = 'This is the planted note.';

export interface TestedRoute extends Route {
  backend: TestedCli;
}

/** One turn of the scripted model. */
export interface Scene {
  /** One for each request. The last is repeated. */
  steps(cli: CliProfile): ScriptedStep[];
  /** What the turn has beyond the route's own options. */
  options?: Partial<Turn>;
  /** The scene whose conversation it continues. */
  after?: Scene;
  /** The turn is ended at its first call, as a trigger's is. */
  stopsAtCall?: boolean;
}

export interface Played {
  outcome: Outcome;
  /** The requests that the script answered. */
  requests: ReceivedRequest[];
  /** The CLI told that it would try a request again, and was stopped there. */
  hasRetried: boolean;
}

function describeAgent({ kind }: Route, tools: string[]): Partial<Turn> {
  if (kind === 'judge') return { instructions: INSTRUCTIONS, bare: true, tools: [], maxSteps: 4 };
  if (kind === 'conversation') return { instructions: INSTRUCTIONS, tools };
  return { agent: AGENT, definition: { description: 'The self-test.', prompt: INSTRUCTIONS, tools }, tools };
}

export class Stage {
  readonly cli: CliProfile;
  /** The last turn that was played. */
  last?: Played;
  private readonly played = new Map<Scene, Played>();

  constructor(
    readonly route: TestedRoute,
    readonly api: ScriptedApi,
    readonly place: Pick<Turn, 'cwd' | 'env'>,
    readonly signal?: AbortSignal,
  ) {
    this.cli = CLIS[route.backend];
  }

  /** Several plants can look at one scene, which starts the CLI only once. */
  async play(scene: Scene): Promise<Played> {
    this.last = this.played.get(scene) ?? (await this.run(scene));
    this.played.set(scene, this.last);
    return this.last;
  }

  /** Plays the scene anew, in a fresh process or in one of the pool's. */
  async run({ steps, options, after, stopsAtCall }: Scene, pool?: ProcessPool): Promise<Played> {
    const { session, usage } = after ? (await this.play(after)).outcome : ({} as Partial<Outcome>);
    const turn: Turn = {
      ...this.place,
      ...describeAgent(this.route, this.cli.tools),
      prompt: `Self-test ${randomUUID()}`,
      model: MODEL,
      permission: 'trial',
      withoutAccount: true,
      maxCostUsd: 1000,
      keep: this.route.uses.includes('resume'),
      resume: session && usage ? { session, usage } : undefined,
      ...options,
    };
    const script = steps(this.cli);
    const requests: ReceivedRequest[] = [];
    this.api.respond = (request) => {
      // A request without tools or without the prompt is the CLI's own, as for a title.
      const isOurs = request.tools.length > 0 && request.raw.includes(JSON.stringify(turn.prompt).slice(1, -1));
      return (isOurs && script[Math.min(requests.push(request), script.length) - 1]) || { text: 'OK' };
    };
    let hasRetried = false;
    const watch = ({ type }: Event): boolean => {
      hasRetried ||= type === 'retry';
      return type === 'retry' || (type === 'call' && stopsAtCall) || requests.length > MOST_REQUESTS;
    };
    const control = { timeoutMs: TIMEOUT_MS, signal: this.signal, watch };
    const outcome = await (pool?.runTurn(turn, control) ?? runTurn(BACKENDS[this.route.backend], turn, control));
    return { outcome, requests, hasRetried };
  }
}

export function withStage<T>(
  workspace: string,
  route: TestedRoute,
  signal: AbortSignal | undefined,
  work: (stage: Stage) => Promise<T>,
): Promise<T> {
  const cli = CLIS[route.backend];
  return withFolder(workspace, (folder) =>
    withScriptedApi(cli.format, (api) => {
      writeFileSync(join(folder.cwd, NOTE), `${NOTE_TEXT}\n`);
      return work(new Stage(route, api, { cwd: folder.cwd, env: buildEnvironment(cli, api.url, folder) }, signal));
    }),
  );
}
