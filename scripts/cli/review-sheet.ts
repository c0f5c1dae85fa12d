// The spreadsheet route of `review`.
import { describeFinding } from '../formats/finding.ts';
import { describeExport, describeImport, describeMarks } from '../report/marks.ts';
import { exportQueue } from '../review/export.ts';
import { importMarks } from '../review/import.ts';
import type { ReviewQueue } from '../review/types.ts';
import { currentFolder } from '../workspace/invocation.ts';
import { resolveFrom, shortPath } from '../workspace/paths.ts';
import { shellWord } from '../workspace/text.ts';
import { findAgent } from './agents.ts';
import type { Answer } from './answer.ts';

/** The flags that choose a queue, which the import must repeat. */
const CHOOSING = ['practice', 'suite', 'real', 'since', 'backend', 'model', 'judgeModel'];

function quoteImport(name: string, flags: object, file: string): string {
  const chosen = Object.entries(flags)
    .filter(([flag]) => CHOOSING.includes(flag))
    .flatMap(([flag, value]) => [
      `--${flag.replace(/[A-Z]/g, '-$&').toLowerCase()}`,
      ...(value === true ? [] : [String(value)]),
    ]);
  return ['agentspawn', 'review', name, ...chosen, '--import', file].map(shellWord).join(' ');
}

export async function exportSheet(queue: ReviewQueue, path: string, flags: object): Promise<Answer> {
  const { name, kind } = queue;
  const file = resolveFrom(currentFolder(), path);
  await exportQueue(findAgent(name), queue, file);
  const summary = await queue.summarise();
  return {
    json: { name, kind, ...summary, file },
    text: describeExport(queue, summary, shortPath(file), quoteImport(name, flags, shortPath(file))),
  };
}

export async function importSheet(queue: ReviewQueue, path: string): Promise<Answer> {
  const { name, kind } = queue;
  const result = await importMarks(findAgent(name), queue, resolveFrom(currentFolder(), path));
  const warnings = result.warnings.map(describeFinding);
  const summary = await queue.summarise();
  return {
    json: { name, kind, ...summary, ...result, warnings },
    text: [...warnings, describeImport(result), describeMarks(queue, summary)].join('\n'),
  };
}
