import { readObject } from '../../workspace/records.ts';
import { readHookContext } from '../context.ts';
import { failOpen } from '../protocol.ts';

failOpen((event) => {
  const turnsHooksOff = readObject(event.file_path ?? '').disableAllHooks;
  if (!turnsHooksOff || !readHookContext(event).isActive) return {};
  return {
    refusal: "disableAllHooks would open agentspawn's gates in mid-conversation. Restart claude if you mean it.",
  };
});
