import { compileSchema, findUnknownField, readPath } from '../formats/json-schema.ts';
import { type Echo, INVALID_PARAMS, matchesWhen, parseJsonReply, renderReply } from '../formats/mock-replies.ts';
import { listAwaited, type Mock, type MockReply, type MockTool, meansTool } from '../formats/mocks.ts';

/** By this, a run finds the calls that its mocks could not answer. */
export const NO_REPLY = 'The mock has no reply for this call';

export interface MockCall {
  server: string;
  tool: string;
  input: unknown;
}

/** A call of this trial that one of the tool's replies answered. */
export interface AnsweredCall extends MockCall {
  index: number;
  error?: boolean;
}

export interface MockAnswer {
  text: string;
  error?: boolean;
  /** The protocol refuses the call. */
  isRejected?: boolean;
  structured?: object;
  /** Of the reply that answered. */
  index?: number;
}

/** Nothing is wrong by a schema that cannot be compiled, which `lint` reports. */
export function findInputFault({ inputSchema }: MockTool, input: unknown): string | undefined {
  return compileSchema(inputSchema).check?.(input);
}

const reject = (why: string): MockAnswer => ({ text: `${INVALID_PARAMS}: ${why}`, error: true, isRejected: true });

/** A client refuses a result that lacks the structure which its tool promised. */
function withStructure({ name, outputSchema }: MockTool, answer: MockAnswer): MockAnswer {
  if (!outputSchema || answer.error) return answer;
  const structured = parseJsonReply(answer.text);
  const fault = structured ? compileSchema(outputSchema).check?.(structured) : 'it is not JSON';
  return fault
    ? { text: `${NO_REPLY} of ${name} that fits its outputSchema: ${fault}.`, error: true }
    : { ...answer, structured };
}

/** What the server answers, after the trial's earlier calls to all its mocks. */
export function answerCall(mock: Mock, { server, tool: name, input }: MockCall, history: AnsweredCall[]): MockAnswer {
  const tool = mock.tools.find((candidate) => candidate.name === name);
  if (!tool) return reject(`Tool ${name} not found`);
  const fault = findInputFault(tool, input);
  if (fault) return reject(`Input validation error: Invalid arguments for tool ${name}: ${fault}`);

  const findLatest = (awaited: string): AnsweredCall | undefined =>
    history.findLast((call) => !call.error && meansTool(awaited, { server, mock }, call));
  const isDue = (item: MockReply, index: number): boolean =>
    matchesWhen(item, input) &&
    listAwaited(item).every(findLatest) &&
    !(item.once && history.some((call) => call.server === server && call.tool === name && call.index === index));
  const index = tool.replies.findIndex(isDue);
  const item = tool.replies[index];
  if (!item) return { text: `${NO_REPLY} of ${name}.`, error: true };

  const resolve = ({ tool: earlier, path }: Echo): { value: unknown } | undefined => {
    if (!earlier) return findUnknownField(tool.inputSchema, path) ? undefined : { value: readPath(input, path) };
    return listAwaited(item).includes(earlier) ? { value: readPath(findLatest(earlier)?.input, path) } : undefined;
  };
  return withStructure(tool, { text: renderReply(item, resolve), error: item.error, index });
}
