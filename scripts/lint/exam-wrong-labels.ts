// Tries each label as the answer to the rows of the other labels.

import { decideCheck, isDecidable } from '../checks/decide.ts';
import { IDLE_TURN, type TurnState } from '../checks/turn-state.ts';
import { listChoiceColumns, listLabels, listRightAnswers } from '../dataset/columns.ts';
import type { Row } from '../dataset/examples.ts';
import { foldCell } from '../dataset/groups.ts';
import type { Check } from '../formats/checks.ts';
import { fillChecks, fillText } from '../formats/placeholders.ts';
import { type Exam, listUsedColumns } from './exam-columns.ts';

/** A column with more is free text or a number, and these stand for the rest. */
const MAX_LABELS = 500;
const MAX_PAIRS = 2500;

/** A label, with one of its rows and that row's checks for each turn. */
interface Sample {
  label: string;
  /** Labels that differ only in case or spacing are one label. */
  folded: string;
  row: Row;
  turns: Check[][];
}

function sampleLabels({ template, examples }: Exam, column: string): Sample[] {
  const samples = new Map<string, Sample>();
  for (const rows of [examples.heldOut, examples.practice]) {
    for (const given of rows) {
      for (const label of listRightAnswers(given, { label: column, readsLists: examples.readsLists })) {
        // Beside other labels one may be blank, and that is no answer to try.
        if (!label || samples.has(label) || samples.size === MAX_LABELS) continue;
        const row = { ...given, [column]: label };
        const turns = template.turns.map(({ checks }) => fillChecks(checks, row, listChoiceColumns(examples)));
        samples.set(label, { label, folded: foldCell(label), row, turns });
      }
    }
  }
  return [...samples.values()];
}

/** Each right label with each wrong one. Of very many, those that contain one another come first. */
function listPairs(samples: Sample[]): [Sample, Sample][] {
  const pairs = samples.flatMap((right) =>
    samples.filter(({ folded }) => folded !== right.folded).map((wrong): [Sample, Sample] => [right, wrong]),
  );
  if (pairs.length <= MAX_PAIRS) return pairs;
  const nested = pairs.filter(([right, wrong]) => wrong.folded.includes(right.folded));
  return [...nested.slice(0, MAX_PAIRS), ...pairs.slice(0, 2 * MAX_LABELS)];
}

/** The plainest text that a pattern such as `^Queue:\s*{{Queue}}$` asks for, with its placeholders left in. */
function simplifyPattern(pattern: string): string {
  return pattern
    .replace(/\(\?(i\)|:)|\(\?<?![^)]*\)|\\b|(?<!\\)(\.[*+]\??|[$^()?*+])/g, '')
    .replace(/\\s/g, ' ')
    .replace(/\\(\W)/g, '$1');
}

/** What an agent that chose this row's label might say, write or pass to a tool. */
function listWordings(templates: Check[], { label, row }: Sample): string[] {
  const texts = templates.map(({ kind, args }) => {
    const literal = args.at(-1) ?? '';
    return kind.endsWith('matches') ? simplifyPattern(literal) : literal;
  });
  const wordings = texts.flatMap((text) => {
    try {
      return fillText(text, row);
    } catch {
      // Simplifying has spoilt the name of a column with brackets in it.
      return [];
    }
  });
  return [...new Set([label, ...wordings])];
}

/** A turn that gives `text` in every place where these checks look for it. */
function actOut(checks: Check[], text: string): TurnState {
  const listTargets = (kinds: RegExp): string[] =>
    checks.filter(({ kind }) => kinds.test(kind)).map(({ args }) => args[0] ?? '');
  const files = listTargets(/^file-(exists|contains|matches)$/).map((glob) => glob.replace(/\*+/g, 'a'));
  const calls = listTargets(/^tool-called(-with)?$/).map((name) => ({ name, input: { text }, denied: false }));
  return { ...IDLE_TURN, reply: text, texts: [text], calls, files, changed: files, read: () => text };
}

function passes(check: Check, state: TurnState): boolean {
  try {
    return decideCheck(check, state).passed;
  } catch {
    // A regex that runs out of time passes nothing.
    return false;
  }
}

/**
 * Whether the checks on the label take the wrong one. Any other check tells the two apart only if it passes on the
 * wrong label's own row and fails on this one: an agent could meet the rest whichever label it chose.
 */
function takesWrongLabel(exam: Exam, column: string, right: Sample, wrong: Sample): boolean {
  return exam.template.turns.every(({ checks }, turn) => {
    const onLabel = checks.filter((check) => checksColumn(exam, check, column));
    const ofRight = right.turns[turn] ?? [];
    const ofWrong = wrong.turns[turn] ?? [];
    return listWordings(onLabel, wrong).some((text) => {
      const state = actOut(ofWrong, text);
      return checks.every((check, at) => {
        if (!isDecidable(check.kind) || passes(ofRight[at] as Check, state)) return true;
        // An agent could get another label right, and this one wrong.
        if (!onLabel.includes(check) && listLabels(exam.examples).some((label) => checksColumn(exam, check, label)))
          return true;
        return !onLabel.includes(check) && !passes(ofWrong[at] as Check, state);
      });
    });
  });
}

export function checksColumn({ examples }: Exam, { args }: Check, column: string): boolean {
  return listUsedColumns(examples, args).includes(column);
}

/** A command or a judge that is given the label cannot be tried here, and is trusted to tell the labels apart. */
export function passesWrongLabel(exam: Exam, column: string): boolean {
  const checks = exam.template.turns.flatMap((turn) => turn.checks);
  if (checks.some((check) => !isDecidable(check.kind) && checksColumn(exam, check, column))) return false;
  return listPairs(sampleLabels(exam, column)).some(([right, wrong]) => takesWrongLabel(exam, column, right, wrong));
}

/** Whether a reply that names every label passes on the rows of them all. */
export function passesEveryLabel(exam: Exam, column: string): boolean {
  const checks = exam.template.turns
    .flatMap((turn) => turn.checks)
    .filter((check) => checksColumn(exam, check, column));
  if (!checks.every(({ kind }) => kind === 'reply-contains' || kind === 'reply-matches')) return false;
  const samples = sampleLabels(exam, column);
  const gates = exam.suite.gates.flatMap((gate) => gate.checks);
  const turn = exam.template.turns.findLastIndex((other) => other.checks.some((check) => checks.includes(check)));
  const onReply = samples
    .flatMap(({ turns }) => turns[turn] ?? [])
    .concat(gates)
    .filter(({ kind }) => kind.startsWith('reply-'));
  const lists = ['\n', ', '].map((joint) => samples.map(({ label }) => label).join(joint));
  return samples.length > 1 && lists.some((reply) => onReply.every((check) => passes(check, { ...IDLE_TURN, reply })));
}
