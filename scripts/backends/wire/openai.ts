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
  input: { type?: string; role?: string; content?: Content; output?: Content; tools?: Tool[] }[];
}

const textOf = (content: Content): string =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');

export const openai: WireFormat<Body> = {
  matches: (path) => path.endsWith('/responses'),

  read(body) {
    const said = body.input.filter((item) => item.role || item.type === 'function_call');
    const messages = said.map((item) => ({ role: item.role ?? 'assistant', text: textOf(item.content) }));
    // Its default model gets the tools as an item of the input.
    const offered = [body, ...body.input].flatMap(({ tools = [] }) => tools);
    return {
      api: 'openai',
      model: body.model,
      system: [body.instructions, ...messages.flatMap(({ role, text }) => (role === 'developer' ? text : []))].join(
        '\n',
      ),
      tools: offered.flatMap((tool) => tool.tools ?? tool).map((tool) => tool.name ?? tool.type),
      messages,
      results: body.input.filter((item) => item.type === 'function_call_output').map((item) => textOf(item.output)),
    };
  },

  error: ({ message }) => ({ error: { type: 'scripted', message } }),

  events(step, id) {
    const content = [step.text ?? []].flat().map((text) => ({ type: 'output_text', text }));
    const message = { type: 'message', role: 'assistant', content };
    const call = {
      call_id: id,
      name: step.tool,
      namespace: step.namespace,
      ...(typeof step.input === 'string'
        ? { type: 'custom_tool_call', input: step.input }
        : { type: 'function_call', arguments: JSON.stringify(step.input) }),
    };
    const items = step.tool ? [...(step.text ? [message] : []), call] : [message];
    const reason = step.filtered ? 'content_filter' : 'max_output_tokens';
    const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
    return [
      { type: 'response.created', response: { id } },
      ...items.map((item, index) => ({
        type: 'response.output_item.done',
        output_index: index,
        item: { id: `item_${id}_${index}`, ...item },
      })),
      step.truncated || step.filtered
        ? { type: 'response.incomplete', response: { id, usage, incomplete_details: { reason } } }
        : { type: 'response.completed', response: { id, usage } },
    ];
  },
};
