// The Gemini generateContent wire format, as far as the Gemini CLI uses it.
import type { WireFormat } from './types.ts';

interface Content {
  role?: string;
  parts: { text?: string; functionResponse?: { response: unknown } }[];
}

interface Body {
  systemInstruction?: Content;
  tools?: { functionDeclarations?: { name: string }[] }[];
  contents: Content[];
}

const textOf = (content: Content | undefined): string =>
  (content?.parts ?? []).map((part) => part.text ?? '').join('\n');

export const google: WireFormat<Body> = {
  matches: (path) => path.endsWith(':streamGenerateContent'),

  read: (body, _headers, url) => ({
    api: 'google',
    model: /models\/(.*):/.exec(url)?.[1],
    system: textOf(body.systemInstruction),
    tools: (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map((tool) => tool.name),
    messages: body.contents.map((content) => ({
      role: content.role === 'model' ? 'assistant' : 'user',
      text: textOf(content),
    })),
    results: body.contents
      .flatMap((content) => content.parts)
      .flatMap(({ functionResponse }) => (functionResponse ? JSON.stringify(functionResponse.response) : [])),
  }),

  error: ({ status, message }) => ({ error: { code: status, message } }),

  events(step) {
    const texts = [step.text ?? []].flat().map((text) => ({ text }));
    const parts = step.tool ? [...texts, { functionCall: { name: step.tool, args: step.input } }] : texts;
    const finishReason = step.filtered ? 'SAFETY' : step.truncated ? 'MAX_TOKENS' : 'STOP';
    return [
      {
        candidates: [{ index: 0, content: { role: 'model', parts }, finishReason }],
        usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
      },
    ];
  },
};
