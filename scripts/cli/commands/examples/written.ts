import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describeBilling } from '../../../backends/billing.ts';
import { refuseConversationSandbox } from '../../../backends/conversation.ts';
import { requirePlaceholders } from '../../../dataset/clean.ts';
import { readInput } from '../../../dataset/columns.ts';
import { PRACTICE } from '../../../dataset/examples.ts';
import { readPractisedInputs } from '../../../dataset/practised.ts';
import { addRows, refuseMixing, type Split } from '../../../dataset/split.ts';
import { refuseForeignPractice } from '../../../dataset/store.ts';
import { askForRows, readJob, WRITER_MODEL, WRITTEN_COLUMNS } from '../../../dataset/write.ts';
import { readSuite } from '../../../formats/suite.ts';
import { openWriter } from '../../../index.ts';
import type { Agent } from '../../../workspace/agent.ts';
import { count } from '../../../workspace/text.ts';
import { note } from '../../answer.ts';
import { interruption } from '../../signals.ts';
import type { ExamplesChange } from './change.ts';

export async function writeRows(agent: Agent, old: Split | undefined, total: number): Promise<ExamplesChange> {
  refuseConversationSandbox();
  refuseMixing(old, 'model');
  if (!old && existsSync(join(agent.dir, PRACTICE))) refuseForeignPractice(agent);
  requirePlaceholders(readSuite(agent).value?.examples, WRITTEN_COLUMNS);
  const documents = readJob(agent);
  const known = old ? [...old.practice, ...old.heldOut].map((row) => readInput(row, old)) : [];
  const writer = await openWriter(agent, { signal: interruption(), onWait: note });
  for (const line of describeBilling('claude', WRITER_MODEL)) note(line);
  note(`A separate model call is writing ${count(total, 'row')}.`);
  const batch = await askForRows(documents, total, known, writer.ask);
  const summary = `Added ${count(total, 'model-written row')}, in ${count(writer.countCalls(), 'call')}. Real work may differ from them.`;
  return { ...addRows(old, batch, 100, readPractisedInputs(agent, undefined)), summary, rows: total };
}
