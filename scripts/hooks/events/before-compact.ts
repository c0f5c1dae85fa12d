import { readHookContext } from '../context.ts';
import { KEEP_IN_SUMMARY, saveConversation } from '../memory.ts';
import { attempt, failOpen } from '../protocol.ts';

failOpen((event) => {
  const { workspace, isActive } = readHookContext(event);
  if (!isActive) return {};
  attempt(() => saveConversation(workspace, event.session_id, event.transcript_path));
  return { forModel: KEEP_IN_SUMMARY };
});
