import { parse } from 'lossless-json';
import { parseBlocks } from '../formats/markdown.ts';
import { clip } from '../workspace/text.ts';

/** `value` has each number as a `LosslessNumber`, and `text` is the JSON alone. `fault` is a sentence about the reply. */
export type JsonReply = { value: unknown; text: string } | { fault: string };

const NOT_JSON = { fault: 'The reply is not JSON.' };

function parseJson(text: string): JsonReply {
  const repeated: string[] = [];
  try {
    const value = parse(text, null, { onDuplicateKey: ({ key }) => void repeated.push(key) });
    const [key] = repeated;
    return key === undefined ? { value, text } : { fault: `The reply gives "${clip(key, 60)}" two different values.` };
  } catch {
    return NOT_JSON;
  }
}

/** The JSON that a reply is, or that it has in one fenced block. Two answers are none, since either could be the right one. */
export function readJsonReply(reply: string): JsonReply {
  if (reply.trim() === '') return { fault: 'The reply was empty.' };
  const bare = parseJson(reply.trim());
  if (bare !== NOT_JSON) return bare;
  const blocks = parseBlocks(reply.trim(), 1).flatMap((block) =>
    block.type === 'fence' && (/^json/i.test(block.info) || /^\s*[[{]/.test(block.content)) ? block.content.trim() : [],
  );
  const [only, ...others] = new Set(blocks);
  if (others.length > 0) return { fault: `The reply has ${blocks.length} blocks of JSON, and one was expected.` };
  return only === undefined ? NOT_JSON : parseJson(only);
}
