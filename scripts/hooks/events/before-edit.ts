import { readHookContext } from '../context.ts';
import { failClosed } from '../protocol.ts';
import { decideWrite } from '../write-gate.ts';

failClosed((event) => {
  const file = event.tool_input?.file_path ?? event.tool_input?.notebook_path;
  if (!file) throw new Error(`The ${event.tool_name} call names no file.`);
  return decideWrite(readHookContext(event), event.cwd, file);
});
