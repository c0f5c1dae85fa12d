// The marks that change the judging, as evidence.json carries them, so that a teammate has the same judge.
import type { Agent } from '../../workspace/agent.ts';
import { decode, encode } from '../../workspace/encoding.ts';
import { array, boolean, fits, literal, number, object, optional, string } from '../../workspace/shape.ts';
import type { JudgeExample, JudgeMarks, Ruling } from '../types.ts';
import { readSharedResults } from './shared.ts';

export interface SharedMarks {
  /** A list of `JudgeExample`, encoded, so that no search takes a practice row in it for a held-out one. */
  examples?: string;
  rulings: Ruling[];
}

const SHARED_MARKS = object<SharedMarks>({
  examples: optional(string),
  rulings: array(
    object<Ruling>({ id: string, trial: string, case: string, check: string, passed: boolean, reason: string }),
  ),
});

const EXAMPLES = array(
  object<JudgeExample>({
    id: string,
    row: string,
    at: number,
    conversation: array(object({ user: string, assistant: string })),
    mark: literal('good', 'bad'),
    note: string,
  }),
);

export function toSharedMarks({ examples, rulings }: JudgeMarks): SharedMarks | undefined {
  if (examples.length + rulings.length === 0) return undefined;
  return { ...(examples.length > 0 && { examples: encode(JSON.stringify(examples)).toString('base64') }), rulings };
}

function decodeExamples({ examples }: SharedMarks): JudgeExample[] {
  const decoded: unknown = JSON.parse(String((examples && decode(Buffer.from(examples, 'base64'))) ?? '[]'));
  return fits(EXAMPLES, decoded) ? decoded : [];
}

/** Of all hosts. */
export function readSharedMarks(agent: Agent): JudgeMarks {
  const all = readSharedResults(agent)
    .map(({ marks }) => marks)
    .filter((marks) => fits(SHARED_MARKS, marks));
  const examples = new Map(all.flatMap(decodeExamples).map((example) => [example.id, example]));
  return { examples: [...examples.values()], rulings: all.flatMap(({ rulings }) => rulings) };
}
