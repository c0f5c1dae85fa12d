import { expect, test } from 'vitest';
import { lint } from '../../scripts/cli/commands/lint.ts';
import { examFiles, makeRows } from '../support/exam.ts';
import { openLab } from '../support/scratch.ts';

test.for([false, true])(
  'with agent.md %s, a held-out row is found in a case, and allowed in seen-rows.md',
  (source) => {
    const [inCase, ownedUp] = makeRows('hidden', 2).map(({ Message }) => Message);
    const more = `## Case pasted\n\n> ${inCase}\n\n- reply is \`billing\`\n`;
    const lab = openLab({ source, files: { ...examFiles({ more }), 'notes/seen-rows.md': ownedUp } });
    const found = lint(lab.agent.dir).json.findings.filter(({ rule }) => rule === 'seen-rows');
    expect(found).toMatchObject([{ file: expect.stringContaining('test-cases.md') }]);
  },
);
