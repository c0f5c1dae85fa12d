import { stringify } from 'yaml';
import { briefOf, definitionOf } from '../tests/support/greeter.ts';
import { grade } from '../tests/support/model.ts';
import { amount, median, peakMemory, ratio, timed } from './measure.ts';

const MODEL_MS = 1000;
const ROUNDS = 5;
const ids = (cases) => ['one', ...Array.from({ length: cases - 1 }, (_, index) => `case-${index}`)];

async function measured(box, argv) {
  box.model.requests.length = 0;
  const ms = await timed(async () => {
    const { code, stdout, stderr } = await box.run(argv);
    if (code !== 0) throw new Error(`${argv.join(' ')} ended with ${code}: ${stdout}${stderr}`);
  });
  return { ms, calls: box.model.requests.length };
}

/** Each run has a new `name`, so that no trial is reused. */
function ours(box, name, cases, nodeArgs = []) {
  const sections = ids(cases).map((id) => `## Case ${id}\n\n> Greet ${id}.\n\n- judge: It greets the user.\n`);
  box.put(`generated-agents/${name}/design-brief.md`, briefOf(name));
  box.put(`generated-agents/${name}/agent.md`, definitionOf(name));
  box.put(`generated-agents/${name}/evals/test-cases.md`, `---\nformat: 1\ntrials: 2\n---\n${sections.join('\n')}`);
  return measured(box, ['node', ...nodeArgs, box.bin, 'validate', name, '--no-baseline', '--concurrency', '4']);
}

function theirs(box, cases) {
  box.put('../plugin/.claude-plugin/plugin.json', { name: 'greeter', version: '1.0.0' });
  box.put('../plugin/agents/greeter.md', definitionOf());
  for (const name of ids(cases)) {
    const graders = [{ name: 'judge', type: 'llm', criteria: 'It greets the user.' }];
    box.put(
      `../plugin/evals/${name}/case.yaml`,
      stringify({ schema_version: '1.1', name, execution: { prompt: `Greet ${name}.` }, graders }),
    );
  }
  const flags = ['--no-publish', '--trust-plugin', '--runs', '2', '--ablation', 'none', '--concurrency', '4'];
  return measured(box, [
    'claude',
    'plugin',
    'eval',
    box.path('../plugin'),
    ...flags,
    '--output-dir',
    box.path('../out'),
  ]);
}

export default async function* (box) {
  box.model.respond = (request) => ({ ...(request.schema ? grade(request) : { text: 'PASS' }), delay: MODEL_MS });
  await box.run(['claude', '-p', 'Warm up.']);
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++)
    rounds.push([await theirs(box, 8), await ours(box, `small-${round}`, 8)]);
  const [reference, small] = [0, 1].map((side) => ({
    ms: median(rounds.map((pair) => pair[side].ms)),
    calls: median(rounds.map((pair) => pair[side].calls)),
  }));
  yield ratio('time / claude plugin eval', small.ms, reference.ms, 0.55);
  yield ratio('model calls / claude plugin eval', small.calls, reference.calls, 0.5, 'calls');

  const memory = peakMemory(box);
  const large = await ours(box, 'large', 80, memory.args);
  yield ratio('80 cases / 8 cases', large.ms, small.ms, 10);
  yield amount('peak memory at 80 cases', memory.read(), 200, 'MB');
}
