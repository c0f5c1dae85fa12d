import { antigravity } from './antigravity.ts';
import type { Backend } from './backend.ts';
import { claude } from './claude.ts';
import { glm, kimi } from './claude-providers.ts';
import { codex } from './codex.ts';
import { commandCode } from './command-code.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';
import { grok } from './grok.ts';
import type { BackendName } from './names.ts';
import { opencode } from './opencode.ts';

export const BACKENDS: Record<BackendName, Backend> = {
  claude,
  codex,
  gemini,
  cursor,
  glm,
  kimi,
  opencode,
  grok,
  antigravity,
  'command-code': commandCode,
};
