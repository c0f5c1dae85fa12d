// The Anthropic Messages wire format, as far as Claude Code uses it.

const toBlocks = (message) =>
  typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;

const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).map((block) => block.text ?? '').join('\n');

export const anthropic = {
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
    error: {
      type: { 401: 'authentication_error', 429: 'rate_limit_error', 529: 'overloaded_error' }[status] ?? 'api_error',
      message,
    },
  }),

  events(step, id, body) {
    const [block, delta] = step.tool
      ? [
          { type: 'tool_use', id: `toolu_${id}`, name: step.tool, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(step.input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: step.text },
        ];
    const usage = { input_tokens: 100, output_tokens: step.outputTokens ?? 10 };
    return [
      {
        type: 'message_start',
        message: { id: `msg_${id}`, type: 'message', role: 'assistant', model: body.model, content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: step.tool ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};
