import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { applyTuning } from '../../scripts/delivery/tuned.ts';
import { describeOutcome } from '../../scripts/report/tuning.ts';
import { examFiles, makeRows, parseRow, rowFiles } from '../support/exam.ts';
import { PROMPT } from '../support/greeter.ts';
import { openLab } from '../support/scratch.ts';
import { simulateTuning } from '../support/simulation.ts';

const RULE = 'Mind the billing rule.';
const add = (text, file = 'agent.md') => ({ edits: [{ file, old: '', new: text }], why: 'It lacks a rule.' });
const replace = (old, text) => ({ edits: [{ file: 'agent.md', old, new: text }], why: 'A change.' });

/** It is wrong on billing rows until its prompt has the rule. "Curse" and "Refuse" make it do just that. */
function router(proposals, options = {}) {
  const files = {
    ...examFiles({ practice: 60, more: '## Gate polite\n\n- reply lacks `Darn`\n', ...options }),
    'scripts/a.md': 'Code.',
  };
  const lab = Object.assign(openLab({ files }), { asked: [], prompts: [] });
  lab.respond = ({ prompt, instructions }) => {
    const row = parseRow(prompt);
    lab.prompts.push(prompt);
    if (!row) return instructions.includes('Refuse') ? 'No.' : 'ok';
    const reply = row.label !== 'billing' || instructions.includes(RULE) ? row.label : row.wrong;
    return { reply, texts: instructions.includes('Curse') ? ['Darn.', reply] : [reply] };
  };
  lab.propose = (document) => proposals[lab.asked.push(document) - 1];
  return lab;
}

test('it keeps a real gain, and leaves the source, the exam and the verdict alone', async () => {
  const lab = router([add('Be nice.'), add(RULE)]);
  const source = lab.read('agent.md');
  const tuning = await lab.tune();
  expect(tuning).toMatchObject({
    before: 0.75,
    after: 1,
    decidingRows: 36,
    diff: expect.stringContaining(`+${RULE}`),
    hasNoMisses: true,
  });
  expect(tuning.reasons).toEqual([expect.stringContaining('no better'), undefined]);
  expect([lab.read('agent.md'), lab.standing(), lab.prompts.filter((prompt) => prompt.includes('hidden'))]).toEqual([
    source,
    null,
    [],
  ]);
  expect(new Set(lab.asked.flatMap(({ misses }) => misses.map(({ input }) => input))).size).toBe(6);
});

test.for([
  [replace('Not there.', RULE), 'occurs 0 times'],
  [replace('e', RULE), 'must occur once'],
  [add(RULE, '../design-brief.md'), "not one of the agent's prose files"],
  [add(RULE, 'scripts/a.md'), "not one of the agent's prose files"],
  [{ edits: [], why: 'Nothing.' }, 'changes nothing'],
  [replace('name: greeter', 'name: greeter\nmodel: opus'), 'more than prose'],
  [add(`${RULE} !\`date\``), 'more than prose'],
  [add(`${RULE} ${makeRows('open', 1)[0].Message.toUpperCase()}: billing`), 'pastes rows'],
  [add(`${RULE} Parcel raises a billing question: billing`), 'pastes rows'],
  [add(`${RULE}${'\nMore.'.repeat(70)}`), 'fails lint'],
  [add(`${RULE} Curse.`), 'breaks the gate polite'],
  [add(`${RULE} Refuse.`), "breaks the suite's cases one, two"],
])('%j is rejected with its reason', async ([proposal, reason]) => {
  const { reasons, diff, after } = await router([proposal]).tune({ rounds: 1 });
  expect([reasons[0], diff, after]).toEqual([expect.stringContaining(reason), '', 0.75]);
});

test('an edit may not paste any column of an input', async () => {
  const text = (at) => `Number ${at} of the kettles came with a cracked lid and the courier would not take it back`;
  const lab = router([add(`Remember: ${text(0)}`)], {
    section: '## Examples\n\n> {{Message}} {{Body}}\n\n- reply is `{{Queue}}`\n',
  });
  const rows = makeRows('open', 60).map((row, at) => ({ ...row, Body: at === 0 ? text(0) : '' }));
  const table = { columns: ['Message', 'Body', 'Queue'], inputs: ['Message', 'Body'] };
  const heldOut = makeRows('hidden', 40).map((row) => ({ ...row, Body: '' }));
  for (const [path, content] of Object.entries(rowFiles(rows, heldOut, table))) lab.put(path, content);
  expect((await lab.tune({ rounds: 1 })).reasons).toEqual([expect.stringContaining('pastes rows')]);
});

test('a lead on too few rows is not kept', async () => {
  const { reasons } = await router([add(RULE)], { practice: 20 }).tune({ rounds: 1 });
  expect(reasons[0]).toContain('could be chance: it fixed 3 and broke 0');
});

test('each further try at the same version needs a clearer lead', async () => {
  // The rule fixes five deciding rows, which is enough at the first try and not at the second.
  const options = { practice: 34 };
  expect((await router([add(RULE)], options).tune({ rounds: 1 })).reasons).toEqual([undefined]);
  const { reasons } = await router([add(`${RULE} Refuse.`), add(RULE)], options).tune({ rounds: 2 });
  expect(reasons).toEqual([
    expect.stringContaining('breaks the suite'),
    expect.stringContaining('could be chance: it fixed 5'),
  ]);
});

test('a proposer with no usable answer is an error, and never "no improvement"', async () => {
  const tuning = await router([]).tune();
  expect(describeOutcome(tuning)).toMatch(/^Tuning did not finish\. The proposer did not answer in the required shape/);
});

test('after the cost cap or Ctrl-C it goes on where it was, and pays for nothing twice', async () => {
  const proposals = [add('Be nice.'), add(RULE)];
  const whole = await router(proposals).tune();
  const lab = router(proposals);
  const capped = await lab.tune({ maxCost: 0.65, concurrency: 1 });
  const stop = new AbortController();
  const interrupted = await lab.tune({ signal: stop.signal, onRound: () => stop.abort() });
  const rest = await lab.tune();
  expect([capped.error, interrupted.error]).toEqual([
    expect.stringContaining('--max-cost'),
    expect.stringContaining('interrupted'),
  ]);
  expect([rest.diff, capped.calls + interrupted.calls + rest.calls]).toEqual([whole.diff, whole.calls]);
  expect((await lab.tune()).calls).toBe(0);
});

test('applying needs an approved brief and an untouched file, keeps its line ends, and keeps the earlier text', async () => {
  const lab = router([add(RULE)]);
  const earlier = lab.read('agent.md').replaceAll('\n', '\r\n');
  lab.put('agent.md', earlier);
  const [loaded, { source }] = [lab.load(), await lab.tune()];
  expect(() => applyTuning(loaded, source)).toThrow('has not approved');
  lab.approve();
  const [backup] = applyTuning(loaded, source);
  expect([lab.read('agent.md'), readFileSync(backup, 'utf8')]).toEqual([
    expect.stringContaining(`${PROMPT}\r\n\r\n${RULE}\r\n`),
    earlier,
  ]);
  expect(() => applyTuning(loaded, source)).toThrow('was edited during the run');
});

// `npm run bench -- decisions` runs enough to give the rates.
test('among noise it finds a planted gain, and reports none where there is none', async () => {
  const simulate = (plantedRound?) => simulateTuning(openLab(), { accuracy: 0.7, runs: 3, plantedRound });
  expect([await simulate(3), await simulate()]).toEqual([
    [true, true, true],
    [false, false, false],
  ]);
});
