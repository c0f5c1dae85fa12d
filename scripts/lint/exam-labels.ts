import { decideCheck } from '../checks/decide.ts';
import { IDLE_TURN } from '../checks/turn-state.ts';
import type { Row } from '../dataset/examples.ts';
import type { Check } from '../formats/checks.ts';
import { type FileFinding, warning } from '../formats/finding.ts';
import { fillCase } from '../formats/placeholders.ts';
import { type Exam, listUsedColumns } from './exam-columns.ts';

/** Labels are compared in pairs, and a column with more than these is free text. */
const MAX_LABELS = 200;
const LOOSE: Check['kind'][] = ['reply-contains', 'reply-matches'];

/** One row for each label. */
function sampleRows({ examples: { practice, heldOut } }: Exam, label: string): Map<string, Row> {
  const samples = new Map<string, Row>();
  for (const row of [...practice, ...heldOut]) {
    if (samples.size < MAX_LABELS) samples.set(row[label] ?? '', row);
  }
  return samples;
}

function passes(checks: Check[], reply: string): boolean {
  try {
    return checks.every(
      (check) => !check.kind.startsWith('reply-') || decideCheck(check, { ...IDLE_TURN, reply }).passed,
    );
  } catch {
    // A regex that runs out of time passes nothing.
    return false;
  }
}

/** A wrong reply that the turn's checks, and the gates, would take as right. */
function findWrongPass(exam: Exam, label: string, turn: number): string | undefined {
  const gates = exam.suite.gates.flatMap((gate) => gate.checks);
  const samples = [...sampleRows(exam, label)].map(([name, row]) => ({
    name,
    checks: [...(fillCase(exam.template, row).turns[turn]?.checks ?? []), ...gates],
  }));
  const names = samples.map(({ name }) => name);
  const isNested = samples.some(({ name, checks }) =>
    names.some((other) => other !== name && other.toLowerCase().includes(name.toLowerCase()) && passes(checks, other)),
  );
  if (isNested) return 'One label contains another, so the wrong one would pass this check.';
  const isListable = ['\n', ', '].some((joint) => samples.every(({ checks }) => passes(checks, names.join(joint))));
  return names.length > 1 && isListable ? 'A reply that lists every label would pass this check.' : undefined;
}

/** Checks that cannot tell one label from another. */
export function lintLabels(exam: Exam): FileFinding[] {
  const { label } = exam.examples;
  if (label === undefined) return [];
  return exam.template.turns.flatMap(({ checks }, turn) => {
    const onLabel = checks.filter(({ args }) => listUsedColumns(exam.examples, args).includes(label));
    const [first] = onLabel;
    if (!first || !onLabel.every(({ kind }) => LOOSE.includes(kind))) return [];
    const fault = findWrongPass(exam, label, turn);
    const fix = `Write \`\`reply is \`{{${label}}}\` \`\`, or match a line that only the answer can have.`;
    return fault ? [warning({ file: exam.suite.file, line: first.line }, 'loose-label', `${fault} ${fix}`)] : [];
  });
}
