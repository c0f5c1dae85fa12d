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

/** A new prompt, model, fixture, mock or wording of the task starts a new rate. So do real rows after model-written ones. */
export function nameRate(variant: Variant, { template, examples }: ExamDesign, { fixture, suite }: CaseSource): string {
  const names = examples.columns.map((column) => [column, `{{${column === examples.input ? '' : hashCell(column)}}}`]);
  const wording = listGivenTexts(template).map((text) => fillText(text, Object.fromEntries(names)));
  return hashValue([nameVersion(variant), hashFixture(fixture), wording, suite.mocks, examples.modelWritten]).slice(
    0,
    16,
  );
}
