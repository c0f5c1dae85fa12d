// Claude Code writes its requests for a large model on fast hardware. This fits one to a small model on a CPU.
import type { PastRow } from '../scripts/lookup/types.ts';

interface Block {
  type: string;
  text?: string;
}

interface Message {
  role: string;
  content: string | Block[];
}

export interface MessagesRequest {
  system?: string | Block[];
  messages: Message[];
  tools?: unknown[];
  max_tokens?: number;
}

/** It differs for each prompt and comes first, so with it the server can reuse nothing that it has read. */
const BILLING_LINE = /^x-anthropic-billing-header:/;
/** These name a new folder in each trial, and are ten times as long as a short message. */
const ENVIRONMENT_NOTE =
  /^(<system-reminder>\n)?(# Environment\n|You are powered by the model |Today's date is |USD budget: )/;

/** Claude Code adds 1,600 characters to a subagent's prompt, and a tiny model then forgets its job. */
const SUBAGENT_NOTES = /\n\nMessages from the agent that launched you.*/s;

function dropSubagentNotes(system: string | Block[]): string | Block[] {
  if (typeof system === 'string') return system.replace(SUBAGENT_NOTES, '');
  return system.map((block) => ({ ...block, text: block.text?.replace(SUBAGENT_NOTES, '') }));
}

function listBlocks(messages: Message[]): Block[] {
  return messages.flatMap(({ content }) => (typeof content === 'string' ? [] : content));
}

function dropBlocks(content: string | Block[], pattern: RegExp): string | Block[] {
  return typeof content === 'string' ? content : content.filter(({ text = '' }) => !pattern.test(text));
}

/** The notes come as a system message, or as blocks in front of the user's own, which is always kept. */
function dropEnvironment({ role, content }: Message): Message {
  if (role === 'system') return { role, content: dropBlocks(content, ENVIRONMENT_NOTE) };
  if (role !== 'user' || typeof content === 'string') return { role, content };
  const isKept = ({ text = '' }: Block, index: number): boolean =>
    index === content.length - 1 || !ENVIRONMENT_NOTE.test(text);
  return { role, content: content.filter(isKept) };
}

/** A standalone agent's prompt comes in the first message, after 4,500 characters of Claude Code's own. */
const INSTRUCTIONS =
  /^<system-reminder>\nCodebase and user instructions.*?\nContents of [^\n]*:\n\n(.*)\n<\/system-reminder>/s;

/** Gives a standalone agent its prompt as a subagent has it, so that the server reads it once. */
function promoteInstructions(request: MessagesRequest): MessagesRequest {
  const [system] = listBlocks(request.messages).flatMap(({ text = '' }) => INSTRUCTIONS.exec(text)?.[1] ?? []);
  if (system === undefined) return request;
  const messages = request.messages.map(({ role, content }) => ({ role, content: dropBlocks(content, INSTRUCTIONS) }));
  return { ...request, system, messages };
}

const PAST_ROWS = /UserPromptSubmit hook additional context: <similar_examples>(.*)<\/similar_examples>/s;

/** A tiny model takes JSON rows for a conversation to join. As turns, the nearest last, it goes on from them. */
function showRowsAsTurns(messages: Message[]): Message[] {
  const [block = ''] = listBlocks(messages).flatMap(({ text = '' }) => PAST_ROWS.exec(text)?.[1] ?? []);
  const rows: PastRow[] = (block.match(/^\{.*/gm) ?? []).map((line) => JSON.parse(line));
  const turns = rows.toReversed().flatMap(({ input, answer = '' }) => [
    { role: 'user', content: input },
    { role: 'assistant', content: answer },
  ]);
  return [...turns, ...messages.map(({ role, content }) => ({ role, content: dropBlocks(content, PAST_ROWS) }))];
}

/** An agent with tools keeps the notes, since it needs to know its folder. */
export function fitRequest(request: MessagesRequest, maxTokens: number): MessagesRequest {
  const { tools = [], max_tokens = maxTokens } = request;
  const { system, messages } = tools.length > 0 ? request : promoteInstructions(request);
  return {
    ...request,
    system: system && dropBlocks(tools.length > 0 ? system : dropSubagentNotes(system), BILLING_LINE),
    messages:
      tools.length > 0
        ? messages
        : showRowsAsTurns(messages)
            .map(dropEnvironment)
            .filter(({ content }) => content.length > 0),
    max_tokens: Math.min(max_tokens, maxTokens),
  };
}

/** Told that a reply was cut, Claude Code would ask for the rest three more times. */
export function endAtCap(response: string): string {
  return response.replace('"stop_reason":"max_tokens"', '"stop_reason":"end_turn"');
}
