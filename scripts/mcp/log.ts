import { appendFileSync } from 'node:fs';
import { readChoice } from '../runner/settings.ts';
import { errorMessage } from '../workspace/failure.ts';

const LEVELS = ['debug', 'info', 'warn', 'error'] as const;

export type Log = (level: (typeof LEVELS)[number], message: string, details?: object) => void;

/** JSON lines on stderr, and in LOG_FILE. Stdout belongs to the protocol, and prompts stay out of the log. */
export function createLog(env: NodeJS.ProcessEnv): Log {
  const least = LEVELS.indexOf(readChoice(env, 'LOG_LEVEL', LEVELS) ?? 'info');
  return (level, message, details) => {
    if (LEVELS.indexOf(level) < least) return;
    const line = `${JSON.stringify({ timestamp: new Date().toISOString(), level, message, ...details })}\n`;
    process.stderr.write(line);
    try {
      if (env.LOG_FILE) appendFileSync(env.LOG_FILE, line);
    } catch (error) {
      process.stderr.write(`LOG_FILE cannot be written: ${errorMessage(error)}\n`);
    }
  };
}
