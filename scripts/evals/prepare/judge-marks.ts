// What the user's marks change in the judging: examples from practice rows, and rulings on the suite.
// The exam's marks are never read here. They measure the judge, so it must not learn from them.
import { hashCell } from '../../dataset/groups.ts';
import type { Agent } from '../../workspace/agent.ts';
import { readTrustedEvidence } from '../../workspace/evidence-file.ts';
import { hashValue } from '../../workspace/hash.ts';
import { type DatedEntry, readDatedLog } from '../../workspace/user-marks.ts';
import { shorten } from '../grade/conversation.ts';
import { isJudged } from '../plan.ts';
import { readSharedMarks } from '../store/shared-marks.ts';
import type { Case, JudgeExample, JudgeLessons, JudgeMarks, Ruling } from '../types.ts';

/** Of good replies, and of bad ones. Every call of the judge pays for them all. */
const MOST_EXAMPLES = 6;
const CONVERSATION_CHARS = 4000;
const NOTE_CHARS = 1000;

function toExample({ id, row, turns, mark, note, at }: DatedEntry): JudgeExample[] {
  if (!mark || !row || !turns) return [];
  const each = 2 * Math.ceil(CONVERSATION_CHARS / 4 / turns.length);
  const conversation = turns.map(({ prompt, reply }) => ({
    user: shorten(prompt, each),
    assistant: shorten(reply, each),
  }));
  return [{ id, row, at, conversation, mark, note: shorten(note, NOTE_CHARS) }];
}

function toRuling({ id, trial, case: caseId, check, mark, note }: DatedEntry): Ruling[] {
  return mark && trial && caseId && check
    ? [{ id, trial, case: caseId, check, passed: mark === 'good', reason: note }]
    : [];
}

/** Those with a note first, and then the newest. That order is the same on every machine, so a team has one judge. */
function selectExamples(all: JudgeExample[]): JudgeExample[] {
  const byId = (a: JudgeExample, b: JudgeExample): number => (a.id < b.id ? -1 : 1);
  const ranked = all.toSorted((a, b) => Number(b.note !== '') - Number(a.note !== '') || b.at - a.at || byId(a, b));
  return ['good', 'bad']
    .flatMap((kind) => ranked.filter(({ mark }) => mark === kind).slice(0, MOST_EXAMPLES))
    .sort(byId);
}

/** The last entry of each reply. One that takes a mark back is kept, since it also outranks the evidence. */
function readLatest(agent: Agent, kind: 'practice' | 'suite'): Map<string, DatedEntry> {
  return new Map(readDatedLog(agent, kind).map((entry) => [entry.id, entry]));
}

/** This machine's marks, laid over those that trusted evidence brings. */
export function readJudgeMarks(agent: Agent): JudgeMarks {
  const shared = readSharedMarks(agent);
  const practice = readLatest(agent, 'practice');
  const suite = readLatest(agent, 'suite');
  const times = [
    ...[...practice.values(), ...suite.values()].map(({ at }) => at),
    ...(readTrustedEvidence(agent)?.verdicts ?? []).map(({ marksUntil = 0 }) => marksUntil),
  ];
  return {
    examples: selectExamples([
      ...shared.examples.filter(({ id }) => !practice.has(id)),
      ...[...practice.values()].flatMap(toExample),
    ]),
    rulings: [
      ...[...suite.values()].flatMap(toRuling),
      // The evidence knows each trial that gave the reply, and a mark names only one.
      ...shared.rulings.flatMap((ruling) => {
        const own = suite.get(ruling.id);
        return own ? toRuling({ ...own, trial: ruling.trial }) : ruling;
      }),
    ],
    until: times.reduce((latest, at) => Math.max(latest, at), 0) || undefined,
  };
}

function toLessons(all: JudgeExample[]): JudgeLessons | undefined {
  const examples = all.map(({ conversation, mark, note }) => ({ conversation, mark, note }));
  return examples.length > 0 ? { examples, version: hashValue(examples).slice(0, 16) } : undefined;
}

/** Gives a function that adds the examples to a row, less any reply to that same row, whose mark would be its answer. */
export function createTeacher({ examples }: JudgeMarks): (row: Case) => Case {
  const common = toLessons(examples);
  return (testCase) => {
    if (!common || !isJudged(testCase)) return testCase;
    const own = hashCell(testCase.metadata.input ?? '');
    const others = examples.filter(({ row }) => row !== own);
    const lessons = others.length === examples.length ? common : toLessons(others);
    return lessons ? { ...testCase, lessons } : testCase;
  };
}

export function addRulings(testCase: Case, marks: JudgeMarks): Case {
  const rulings = marks.rulings.filter((ruling) => ruling.case === testCase.id);
  return rulings.length > 0 ? { ...testCase, rulings } : testCase;
}
