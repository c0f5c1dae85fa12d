import { definitionOf } from '../tests/support/greeter.ts';
import { connect } from '../tests/support/mcp.ts';
import { amount, bareNode, inTurns, peakMemory, ratio, timed } from './measure.ts';

const OPENING = [
  {
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'bench', version: '1' } },
  },
  { method: 'notifications/initialized' },
];

function folderOf(box, agents) {
  for (let index = 0; index < agents; index++) box.put(`../agents-${agents}/a${index}.md`, definitionOf(`a${index}`));
  return { AGENTS_DIR: box.path(`../agents-${agents}`), AGENT_TYPE: 'claude' };
}

/** From the spawn to the answer, which must hold `expected`. */
const starting =
  (box, env, method, expected, nodeArgs = []) =>
  async () => {
    let server;
    const ms = await timed(() => {
      server = box.start(['node', ...nodeArgs, box.bin, 'mcp'], { env, input: null });
      for (const message of [...OPENING, { id: 2, method }])
        server.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
      return new Promise((resolve, reject) => {
        server.child.stdout.on('data', () => server.output.stdout.includes(expected) && resolve());
        server.done.then(({ stderr }) => reject(new Error(stderr)));
      });
    });
    server.child.stdin.end();
    await server.done;
    return ms;
  };

/** The real CLI's time varies by more than the overhead, so this one runs it once and then plays that output back. */
async function recordedClaude(box) {
  const { stdout } = await box.run(['claude', '-p', '--verbose', '--output-format', 'stream-json'], {
    input: 'Hello.',
  });
  box.put(
    '../recorded/claude',
    `#!/bin/sh\nread -r prompt\nexec cat '${box.put('../recorded/stdout', stdout)}'\n`,
    0o755,
  );
  return { PATH: `${box.path('../recorded')}:${box.env.PATH}` };
}

export default async function* (box) {
  const few = folderOf(box, 10);
  const [bare, start] = await inTurns(31, bareNode(box), starting(box, few, 'tools/list', 'a9'));
  yield ratio('start to tools/list / node -e 0', start, bare, 4.5);
  const memory = peakMemory(box);
  await starting(box, few, 'tools/list', 'a9', memory.args)();
  yield amount('peak memory by then', memory.read(), 65, 'MB');

  const env = await recordedClaude(box);
  const quick = await connect(box, { ...few, ...env });
  const call = async (server) => {
    const { result } = await server.run('a0', 'Hello.');
    if (result !== 'ok') throw new Error(result);
  };
  const [direct, served] = await inTurns(
    101,
    () => timed(() => box.run(['claude'], { env, input: 'Hello.' })),
    () => timed(() => call(quick)),
  );
  yield amount(
    'a call, over the bare CLI',
    served - direct,
    10,
    'ms',
    `${served.toFixed(1)} - ${direct.toFixed(1)} ms`,
  );

  const real = await connect(box, few);
  const calls = await Promise.allSettled(Array.from({ length: 20 }, () => call(real)));
  yield amount('unanswered of 20 calls at once', calls.filter(({ status }) => status === 'rejected').length, 0, '');

  const listing = (agents) => starting(box, folderOf(box, agents), 'resources/list', 'agents://a99"');
  const [hundred, thousand] = await inTurns(7, listing(100), listing(1000));
  yield ratio('1,000 agents listed / 100', thousand, hundred, 10);
}
