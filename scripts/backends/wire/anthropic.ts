// The Anthropic Messages wire format, as far as Claude Code uses it.
import type { WireFormat } from './types.ts';

interface Block {
  type: string;
  text?: string;
  content?: string | Block[];
}

interface Body {
  model: string;
  system?: string | Block[];
  tools?: { name: string; input_schema?: unknown }[];
  messages: { role: string; content: string | Block[] }[];
}

const ERRORS: Record<number, string> = {
  401: 'authentication_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

const toBlocks = (message: Body['messages'][number]): Block[] =>
  typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;

const textOf = (content: Block['content']): string =>
  typeof content === 'string' ? content : (content ?? []).map((block) => block.text ?? '').join('\n');

export const anthropic: WireFormat<Body> = {
  matches: (path) => path.endsWith('/v1/messages'),

  read(body, headers) {
    return {
      api: 'anthropic',
      model: body.model,
      system: textOf(body.system),
      tools: (body.tools ?? []).map((tool) => tool.name).filter((name) => name !== 'DeferredToolPlaceholder'),
      schema: body.tools?.find((tool) => tool.name === 'StructuredOutput')?.input_schema,
      inSubagent: 'x-claude-code-agent-id' in headers,
      messages: body.messages.map((message) => ({ role: message.role, text: textOf(toBlocks(message)) })),
      results: body.messages
        .flatMap(toBlocks)
        .filter((block) => block.type === 'tool_result')
        .map((block) => textOf(block.content)),
    };
  },

  error: ({ status, message }) => ({
    type: 'error',
    error: { type: ERRORS[status] ?? 'api_error', message },
  }),

  events(step, id, body) {
    const blocks: object[][] = [step.text ?? []].flat().map((text) => [
      { type: 'text', text: '' },
      { type: 'text_delta', text },
    ]);
    if (step.tool)
      blocks.push([
        { type: 'tool_use', id: `toolu_${id}`, name: step.tool, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(step.input) },
      ]);
    const ending = step.tool ? 'tool_use' : 'end_turn';
    const stop_reason = step.truncated ? 'max_tokens' : step.filtered ? 'refusal' : ending;
    const usage = { input_tokens: 100, output_tokens: step.outputTokens ?? 10 };
    return [
      {
        type: 'message_start',
        message: { id: `msg_${id}`, type: 'message', role: 'assistant', model: body.model, content: [], usage },
      },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: 'content_block_start', index, content_block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ];
  },
};
