import type { MockReply, MockTool } from '../formats/mocks.ts';

/** By this, a run finds the calls that its mocks could not answer. */
export const NO_REPLY = 'The mock has no reply for this call';

function listStrings(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(listStrings) : [];
}

/** `when` is looked for in the input's JSON, and in each of its strings, where quotes are not escaped. */
export function chooseReply({ name, replies }: MockTool, input: unknown): MockReply {
  const texts = [JSON.stringify(input), ...listStrings(input)].map((text) => text.toLowerCase());
  const match = replies.find(({ when = '' }) => texts.some((text) => text.includes(when.toLowerCase())));
  return match ?? { reply: `${NO_REPLY} of ${name}.`, error: true };
}
