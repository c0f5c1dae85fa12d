import { failClosed } from '../protocol.ts';
import { siteOf } from '../site.ts';
import { ruleOnWrite } from '../write-gate.ts';

failClosed((event) => {
  const file = event.tool_input?.file_path ?? event.tool_input?.notebook_path;
  if (!file) throw new Error(`The ${event.tool_name} call names no file.`);
  return ruleOnWrite(siteOf(event), event.cwd, file);
});
