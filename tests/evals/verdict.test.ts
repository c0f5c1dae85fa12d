import { expect, test } from 'vitest';
import { answerAll } from '../support/memory.ts';
import { openLab } from '../support/scratch.ts';

/** Each case's prompt says how it goes. Enough good ones are added that the suite is large enough for any tier. */
const cases = (amount, how = 'good', kind = 'representative') => Array.from({ length: amount }, () => ({ how, kind }));
const PADDING = [cases(5, 'good', 'edge'), cases(5, 'good', 'adversarial')];

test.for([
  ['80% score 3 or more', 2, [cases(16), cases(4, 'low')], 'ship'],
  ['75% do', 2, [cases(15), cases(5, 'low')], 'no-ship'],
  ['only edge cases score low', 2, [cases(10), cases(10, 'low', 'edge')], 'ship'],
  ['one hard check fails in an edge case', 1, [cases(9), cases(1, 'wrong', 'edge')], 'no-ship'],
  ['a trial is missing', 1, [cases(4), cases(1, 'missing')], 'incomplete'],
  ['one is missing and one failed', 1, [cases(3), cases(1, 'missing'), cases(1, 'wrong')], 'no-ship'],
  ['90% score 4 on correctness', 3, [cases(18), cases(2, 'fair')], 'ship'],
  ['80% score 4 on correctness', 3, [cases(16), cases(4, 'fair')], 'no-ship'],
  ['80% score 4 on correctness', 2, [cases(16), cases(4, 'fair')], 'ship'],
])('when %s, at Tier %i', async ([, tier, groups, verdict]) => {
  const lab = openLab({ brief: { tier } });
  const sections = [...groups, ...PADDING]
    .flat()
    .map(
      ({ how, kind }, index) =>
        `## Case ${index || 'one'}\n\n- kind: ${kind}\n\n> Be <${how}>.\n\n- reply contains \`ok\`\n`,
    );
  lab.put('evals/test-cases.md', `---\nformat: 1\ntrials: 1\n---\n${sections.join('\n')}`);
  lab.respond = ({ prompt }) =>
    ({ 'Be <wrong>.': 'No.', 'Be <missing>.': { fault: { cause: 'failed', message: 'A 400.' } } })[prompt];
  lab.judge = (question) => {
    const structured = answerAll(question);
    if (question.prompt.includes('<low>')) structured.tone.score = 2;
    if (question.prompt.includes('<fair>')) structured.correctness.score = 3;
    return { structured };
  };
  expect((await lab.validate()).verdict).toBe(verdict);
});
