import type { Host } from '../workspace/hosts.ts';
import type { Backend } from './backend.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { cursor } from './cursor.ts';
import { gemini } from './gemini.ts';

export const BACKENDS: Record<Host, Backend> = { claude, codex, gemini, cursor };
