// The OpenAI Responses wire format, as far as Codex uses it.
import type { WireFormat } from './types.ts';

type Content = string | { text?: string }[] | undefined;

interface Tool {
  type: string;
  name?: string;
  tools?: Tool[];
}

interface Body {
  model: string;
  instructions?: string;
  tools?: Tool[];
  input: { type?: string; role?: string; content?: Content; output?: Content }[];
}

const textOf = (content: Content): string =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');

export const openai: WireFormat<Body> = {
  matches: (path) => path.endsWith('/responses'),

  read(body) {
    const said = body.input.filter((item) => item.role || item.type === 'function_call');
    const messages = said.map((item) => ({ role: item.role ?? 'assistant', text: textOf(item.content) }));
    return {
      api: 'openai',
      model: body.model,
      system: [body.instructions, ...messages.flatMap(({ role, text }) => (role === 'developer' ? text : []))].join(
        '\n',
      ),
      tools: (body.tools ?? []).flatMap((tool) => tool.tools ?? tool).map((tool) => tool.name ?? tool.type),
      messages,
      results: body.input.filter((item) => item.type === 'function_call_output').map((item) => textOf(item.output)),
    };
  },

  error: ({ message }) => ({ error: { type: 'scripted', message } }),

  events(step, id) {
    const item = step.tool
      ? {
          call_id: id,
          name: step.tool,
          namespace: step.namespace,
          ...(typeof step.input === 'string'
            ? { type: 'custom_tool_call', input: step.input }
            : { type: 'function_call', arguments: JSON.stringify(step.input) }),
        }
      : {
          type: 'message',
          role: 'assistant',
          content: [step.text].flat().map((text) => ({ type: 'output_text', text })),
        };
    const reason = step.filtered ? 'content_filter' : 'max_output_tokens';
    const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', output_index: 0, item: { id: `item_${id}`, ...item } },
      step.truncated || step.filtered
        ? { type: 'response.incomplete', response: { id, usage, incomplete_details: { reason } } }
        : { type: 'response.completed', response: { id, usage } },
    ];
  },
};
