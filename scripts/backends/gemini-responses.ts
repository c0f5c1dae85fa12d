// Gemini's output does not say why an answer ended, or that it was begun again. The API's responses do, and
// `--record-responses` has them: one line for each, once it has ended.
import { stripVTControlCharacters } from 'node:util';
import { parseObject } from '../workspace/records.ts';
import { BROKEN_REPLY } from './api-errors.ts';
import type { Fault } from './backend.ts';

interface Chunk {
  candidates?: { finishReason?: string; content?: { parts?: { text?: string; thought?: boolean }[] } }[];
}

export interface ModelResponse {
  text: string;
  /** Absent when the stream ended before the model did. */
  finishReason?: string;
}

function toResponse(chunks: Chunk[]): ModelResponse {
  const candidates = chunks.flatMap((chunk) => chunk.candidates?.[0] ?? []);
  const parts = candidates.flatMap(({ content }) => content?.parts ?? []);
  const text = parts.map((part) => (part.thought ? '' : (part.text ?? ''))).join('');
  // A prompt that the filter blocks is answered with no candidate at all.
  if (chunks.length > 0 && candidates.length === 0) return { text, finishReason: 'PROMPT_BLOCKED' };
  const finishReason = candidates.findLast((candidate) => candidate.finishReason)?.finishReason;
  return { text: stripVTControlCharacters(text), finishReason };
}

/** Only the conversation's own requests are streamed. */
export function parseResponses(recording: string): ModelResponse[] {
  return recording.split('\n').flatMap((line) => {
    const { method, response } = parseObject(line) ?? {};
    return method === 'generateContentStream' && Array.isArray(response) ? [toResponse(response)] : [];
  });
}

/** The API withholds a call that it cannot parse, or that names no tool on offer. */
export function withholdsCall({ finishReason = '' }: ModelResponse): boolean {
  return finishReason.includes('_CALL');
}

/** Why the last response is no answer, whatever Gemini made of it. */
export function findResponseFault({ finishReason }: ModelResponse): Fault | undefined {
  if (finishReason === 'STOP') return undefined;
  if (!finishReason) return BROKEN_REPLY;
  return { cause: 'failed', message: `The model stopped before it had answered (${finishReason}).`, isModelsOwn: true };
}
