// Mocks once answered every call, also one that the real server would have refused.
import type { ToolCall } from '../../backends/backend.ts';
import { type Mock, nameOnHost } from '../../formats/mocks.ts';
import { splitMcpTool } from '../../formats/tools.ts';
import { findInputFault, NO_REPLY } from '../../mocks/replies.ts';
import { isUnchecked } from '../../workspace/misread.ts';
import type { Tree } from '../tree.ts';
import type { Case, Trial } from '../types.ts';
import type { BlobStore } from './blobs.ts';

const REASON = "a mock answered a call that breaks the tool's schema";

function wasUnchecked({ name, input, output }: ToolCall, mocks: Tree, blobs: BlobStore): boolean {
  const server = splitMcpTool(name)?.server ?? '';
  const entry = mocks[`${server}.json`];
  const mock: Mock | undefined = entry && JSON.parse(String(blobs.read(entry)));
  const tool = mock?.tools.find((candidate) => nameOnHost(server, candidate.name) === name);
  const isAnswered = tool?.replies.some(({ reply }) => reply.trim() && reply.trim() === output.trim());
  return Boolean(tool && (isAnswered || output.startsWith(NO_REPLY)) && findInputFault(tool, input ?? {}));
}

/** Such a trial went on from an answer that it would not get now, so it is run again. Every other trial stands. */
export function markUncheckedCalls(trial: Trial, { start: { mocks } }: Case, blobs: BlobStore): Trial {
  if (!mocks || !isUnchecked(trial.environment)) return trial;
  const isOutdated = trial.turns.some(({ calls }) => calls.some((call) => wasUnchecked(call, mocks, blobs)));
  return isOutdated ? { ...trial, environment: { ...trial.environment, outdated: REASON } } : trial;
}
