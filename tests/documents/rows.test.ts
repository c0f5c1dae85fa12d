import { join } from 'node:path';
import { expect, test } from 'vitest';
import { examples } from '../../scripts/cli/commands/examples.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { invokeAs } from '../../scripts/workspace/invocation.ts';
import { pdfOf } from '../support/documents.ts';
import { briefOf } from '../support/greeter.ts';
import { makeInvoices, putInvoices, readerFiles } from '../support/row-files.ts';
import { openLab } from '../support/scratch.ts';

test('a PDF among the rows stops a run on Codex before any call, whether the brief or a flag names it', async () => {
  const lab = openLab({ files: readerFiles() });
  putInvoices(lab.root, [...makeInvoices(59), { name: 'bill.pdf', content: pdfOf(['Total 9.00']), total: '9.00' }]);
  const options = { input: ['File'], label: ['Total'], files: join(lab.root, 'inbox') };
  await invokeAs({ folder: lab.root, command: 'examples', onWait: () => {} }, () =>
    examples('greeter', join(lab.root, 'answers.csv'), options),
  );
  const listRules = () => lintAgent(lab.agent).findings.map(({ rule }) => rule);
  expect(listRules()).not.toContain('host-cannot-read');
  await expect(lab.practise({ backend: 'codex' })).rejects.toThrow('In 1 row: Codex cannot read PDF files.');
  expect(lab.calls).toEqual([]);

  lab.put('design-brief.md', briefOf('greeter', { goal: 85, hosts: ['claude', 'codex'] }));
  expect(listRules()).toContain('host-cannot-read');
});
