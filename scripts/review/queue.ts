// A queue over any replies. What differs between the exam, practice rows, the suite and real use is passed in.
import type { CorrectedRate } from '../evals/results/calibration.ts';
import type { Agent } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import {
  type MarkEntry,
  type MarkedReply,
  type MarkKind,
  type MarkValue,
  readMarks,
  saveMarks,
} from '../workspace/user-marks.ts';
import type { GivenMark, JudgeVerdict, ReviewContent, ReviewQueue } from './types.ts';

/** No sample is larger, and nobody marks more. */
export const LONGEST_QUEUE = 1000;
export const LONGEST_NOTE = 4000;

export interface QueueEntry {
  content: ReviewContent;
  /** What is stored with its mark. */
  stored?: Omit<MarkedReply, 'id'>;
  judge?: JudgeVerdict;
  readFile?(): Buffer;
}

export interface QueueSource {
  agent: Agent;
  kind: MarkKind;
  entries: QueueEntry[];
  /** How many of the first entries are the sample. All of them, if this is absent. */
  sample?: number;
  /** Called once the whole sample is marked, with the marks of the sample alone. */
  correct?(marks: Map<string, MarkValue | undefined>): CorrectedRate;
}

export function createQueue({ agent, kind, entries, sample: size, correct }: QueueSource): ReviewQueue {
  const byId = new Map(entries.map((entry) => [entry.content.id, entry]));
  const sample = entries.slice(0, size);
  const find = (id: string): QueueEntry => {
    const entry = byId.get(id);
    if (entry) return entry;
    throw new Failure('usage', `That reply is not in the queue. Run \`agentspawn review ${agent.name}\` again.`);
  };
  const toEntry = ({ id, mark, note = '' }: GivenMark & { id: string }): MarkEntry => {
    if (mark !== 'good' && mark !== 'bad') throw new Failure('usage', 'A mark is good or bad.');
    if (note.length > LONGEST_NOTE)
      throw new Failure('usage', `The note is over the limit of ${LONGEST_NOTE} characters. Shorten it.`);
    return { id, ...find(id).stored, mark, note: note.trim() };
  };
  const markAll: ReviewQueue['markAll'] = async (marks) => {
    await saveMarks(agent, kind, marks.map(toEntry));
  };

  return {
    name: agent.name,
    kind,
    markAll,
    mark: (id, given) => markAll([{ ...given, id }]),
    async unmark(id) {
      await saveMarks(agent, kind, [{ id: find(id).content.id, note: '' }]);
    },
    async list() {
      const marks = readMarks(agent, kind);
      return entries.map(({ content }, place) => {
        const { mark, note = '' } = marks.get(content.id) ?? {};
        return { ...content, mark, note, isInSample: place < sample.length };
      });
    },
    async judgeOf(id) {
      const { judge } = find(id);
      return readMarks(agent, kind).has(id) ? judge : undefined;
    },
    readFile: async (id) => find(id).readFile?.(),
    async summarise() {
      const marks = readMarks(agent, kind);
      const isMarked = ({ content }: QueueEntry): boolean => marks.has(content.id);
      const isGood = ({ content }: QueueEntry): boolean => marks.get(content.id)?.mark === 'good';
      const remaining = sample.length - sample.filter(isMarked).length;
      const ofSample = new Map(sample.map(({ content: { id } }) => [id, marks.get(id)?.mark]));
      return {
        total: entries.length,
        sample: sample.length,
        marked: entries.filter(isMarked).length,
        good: entries.filter(isGood).length,
        remaining,
        corrected: remaining === 0 ? correct?.(ofSample) : undefined,
      };
    },
  };
}
