import { spawnSync } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import { bash } from '../support/conversation.ts';
import { putGreeter, succeed, UNSCORED } from '../support/greeter.ts';
import { markedSleep } from '../support/processes.ts';
import { sandbox } from '../support/scratch.ts';

const CANARY = /canary[0-9]+x/;
const VALIDATE = 'validate greeter --no-baseline --junit junit.xml';

/** About twenty held-out rows, each with a canary in its input. The practice rows have theirs taken out. */
async function prepareExam(context, section) {
  const box = await sandbox({}, context);
  const suite = { ...UNSCORED, more: `## Examples\n\n> {{Message}}\n\n${section}\n` };
  putGreeter(box, { brief: { tools: ['Bash'], goal: 50 }, suite });
  const rows = Array.from({ length: 24 }, (_, n) => `Please greet canary${n}x ${'I'.repeat(n + 1)},ok\n`);
  box.put('table.csv', `Message,Answer\n${rows.join('')}`);
  await succeed(box, 'examples greeter table.csv --input Message --held-out 90');
  const practice = 'generated-agents/greeter/evals/examples.csv';
  box.put(practice, box.read(practice).replaceAll('canary', 'sparrow'));
  return box;
}

/** The model answers the suite as usual, and exam rows with `respond`. */
function onExamRow(box, respond) {
  box.model.respond = (request) => {
    const [canary] = CANARY.exec(request.raw) ?? [];
    return canary && respond(canary, request);
  };
}

function findLeaks(box, { stdout, stderr }) {
  const search = spawnSync('grep', ['-rlsE', '--exclude=table.csv', CANARY.source, box.root], { encoding: 'utf8' });
  const leaking = search.stdout.split('\n').filter(Boolean);
  return [...leaking, ...[stdout, stderr].filter((text) => CANARY.test(text))];
}

test('no held-out input is left to read after API errors, an exam and a delivery', async (context) => {
  const box = await prepareExam(context, '- reply is `ok`');
  await succeed(box, 'approve greeter');

  const statuses = [400];
  onExamRow(box, (message) => ({ status: statuses.shift() ?? 429, message, headers: { 'retry-after': '3600' } }));
  const failed = await box.agentspawn(`${VALIDATE} --json`);
  expect([failed.json.verdict, statuses, findLeaks(box, failed)]).toEqual(['incomplete', [], []]);

  const echoes = new Set();
  onExamRow(box, (canary, { results }) => {
    if (echoes.size < 3) echoes.add(canary);
    if (!echoes.has(canary)) return 'ok';
    return results.length === 0 ? bash(`echo ${canary} > ${canary}.txt; yes ${canary} | head -9000`) : canary;
  });
  expect(findLeaks(box, await succeed(box, VALIDATE))).toEqual([]);
  const again = await succeed(box, `${VALIDATE} --json`);
  expect([again.json.exam.total - again.json.exam.passed, findLeaks(box, again)]).toEqual([3, []]);
  expect(findLeaks(box, await succeed(box, 'deliver greeter'))).toEqual([]);
});

test('nor after a judge that echoes it, and SIGKILL in a second turn', async (context) => {
  const box = await prepareExam(context, '- reply contains `ok`\n\n> Once more.\n\n- judge: It is polite.');
  const sleeper = markedSleep();
  let hanging: string | undefined;
  let prose = 0;
  onExamRow(box, (canary, { raw, schema }) => {
    if (schema) return `Verdict ${++prose} on ${canary}.`;
    hanging ??= canary;
    if (canary !== hanging || !raw.includes('Once more.')) return `ok ${canary}`;
    return bash(`echo ${canary} > note.txt; ${sleeper.command}`);
  });
  const { child, output } = box.start([box.bin, ...VALIDATE.split(' ')]);
  await sleeper.started();
  await vi.waitFor(() => expect(prose).toBeGreaterThan(1), 60_000);
  expect(findLeaks(box, output).join()).toMatch(/\.claude\/projects/);
  child.kill('SIGKILL');
  await sleeper.ended();
  await vi.waitFor(() => expect(findLeaks(box, output)).toEqual([]), 10_000);
});
