// What makes one rate another.
import { hashCell } from '../../dataset/groups.ts';
import type { ExamDesign } from '../../dataset/rows.ts';
import { fillText, listGivenTexts } from '../../formats/placeholders.ts';
import { hashValue } from '../../workspace/hash.ts';
import { hashFixture } from '../cells.ts';
import type { CaseSource } from '../prepare/cases.ts';
import type { Variant } from '../types.ts';

/** Names the agent and its model. An older release's notes have this hash too. */
export function nameVersion({ identity, model, defaultEndpoint }: Variant): string {
  return hashValue([identity, model, defaultEndpoint]).slice(0, 16);
}

/**
 * A new prompt, model, fixture, mock, set-up, simulated user or wording of the task starts a new rate. So do real rows after
 * model-written ones. Rows that have their own commits never meet the suite's, so that may move.
 */
export function nameRate(variant: Variant, { template, examples }: ExamDesign, source: CaseSource): string {
  const { suite, fixture, overlay } = source;
  // The input's column may be renamed without starting a new rate.
  const unnamed = examples.files?.column ?? (examples.inputs ? undefined : examples.input);
  const names = examples.columns.map((column) => [column, `{{${column === unnamed ? '' : hashCell(column)}}}`]);
  const spell = (text: string): string => fillText(text, Object.fromEntries(names));
  const start = template.ref ? [spell(template.ref), hashFixture(overlay)] : hashFixture(fixture);
  const given = [start, listGivenTexts(template).map(spell), suite.mocks, examples.modelWritten];
  const user = template.user && [template.user.maxTurns, source.userModel];
  const newer = [suite.setup?.command, examples.history?.tasksWritten, user].filter(Boolean);
  return hashValue([nameVersion(variant), ...given, ...newer]).slice(0, 16);
}
