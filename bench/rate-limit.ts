import { briefOf, definitionOf } from '../tests/support/greeter.ts';
import { amount, ratio, timed } from './measure.ts';

const MINUTE_MS = 60_000;
const REQUESTS_A_MINUTE = 8;
const CASES = 20;

/** Allows so many requests in each minute, counted from the first, and tells the others when the next minute begins. */
function limitRequests(model) {
  const allowed = [];
  let start: number | undefined;
  model.respond = () => {
    start ??= Date.now();
    const elapsed = Date.now() - start;
    const minute = Math.floor(elapsed / MINUTE_MS);
    if (allowed.filter((other) => other === minute).length < REQUESTS_A_MINUTE) return void allowed.push(minute);
    const seconds = Math.ceil((MINUTE_MS - (elapsed % MINUTE_MS)) / 1000);
    return { status: 429, headers: { 'retry-after': String(seconds) } };
  };
  return allowed;
}

export default async function* (box) {
  const ids = ['one', ...Array.from({ length: CASES - 1 }, (_, index) => `case-${index}`)];
  const sections = ids.map((id) => `## Case ${id}\n\n> Greet ${id}.\n\n- reply contains \`ok\`\n`);
  box.put('generated-agents/greeter/design-brief.md', briefOf('greeter'));
  box.put('generated-agents/greeter/agent.md', definitionOf('greeter'));
  box.put(
    'generated-agents/greeter/evals/test-cases.md',
    `---\nformat: 1\ntrials: 1\nscores: false\n---\n${sections.join('\n')}`,
  );
  const allowed = limitRequests(box.model);
  const ms = await timed(async () => {
    const { json, stdout, stderr } = await box.agentspawn('validate greeter --json --no-baseline --timeout 30');
    if (json.verdict !== 'ship') throw new Error(`${stdout}${stderr}`);
  });
  yield ratio(
    'time / the time that the limit demands',
    ms,
    (Math.ceil(CASES / REQUESTS_A_MINUTE) - 1) * MINUTE_MS,
    1.3,
  );
  yield amount('answers paid for twice', allowed.length - CASES, 0, '', `${box.model.requests.length} requests`);
}
