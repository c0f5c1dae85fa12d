import { openDependencies } from '../scripts/api/dependencies.ts';
import { validateAndRecord } from '../scripts/api/validate.ts';
import { requireRunnable } from '../scripts/lint/runnable.ts';
import { agentAt, fingerprint } from '../scripts/workspace/agent.ts';
import { putGreeter } from '../tests/support/greeter.ts';
import { memoryExecutor } from '../tests/support/memory.ts';
import { amount, bareNode, inTurns, node, peakMemory, ratio } from './measure.ts';

const CASES = 1000;
const FIXTURE_FILES = 2000;

/** Stores every trial and grade as a first run would. The in-memory model saves 4,000 starts of the CLI. */
async function storeResults(box): Promise<void> {
  process.env.XDG_STATE_HOME = `${box.home}/.local/state`;
  const agent = agentAt(box.workspace, 'greeter');
  const { loaded } = requireRunnable(agent);
  const dependencies = openDependencies(loaded);
  const { json } = await box.agentspawn('validate greeter --json --case one');
  const world = { calls: [], defaultModel: json.environment.models[0], customEndpoint: true };
  const limits = { concurrency: 4, maxCost: 1000, timeout: 60, signal: new AbortController().signal };
  const request = { backend: 'claude', baseline: true, fingerprint: fingerprint(agent), ...limits } as const;
  await validateAndRecord(loaded, request, { ...dependencies, executor: memoryExecutor(world, dependencies.blobs) });
}

export default async function* (box) {
  const cases = Array.from(
    { length: CASES - 5 },
    (_, id) => `## Case c${id}\n\n> Greet ${id}.\n\n- reply contains \`ok\`\n- judge: It is warm.\n`,
  );
  const fixture = Array.from({ length: FIXTURE_FILES }, (_, id) => [
    `evals/shop/${id % 40}/${id}.txt`,
    `Order ${id}.\n`.repeat(200),
  ]);
  const suite = { keys: 'fixture: shop\n', more: `## Gate safe\n\n- files unchanged\n\n${cases.join('\n')}` };
  putGreeter(box, { suite, files: Object.fromEntries(fixture) });
  await storeResults(box);

  const memory = peakMemory(box);
  const check = ({ status, stdout }): boolean => status === 0 && stdout.includes('in 0 calls now');
  const again = node(box, [...memory.args, box.bin, 'validate', 'greeter'], { check });
  const [ours, bare] = await inTurns(5, again, bareNode(box));
  yield ratio('1,000 cases, 2,000 files, nothing changed / node', ours, bare, 40);
  yield amount('peak memory', memory.read(), 300, 'MB');
}
