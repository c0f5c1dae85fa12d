import { currentCommand } from '../workspace/invocation.ts';
import { DEFAULTS } from '../workspace/options.ts';
import { shellWord } from '../workspace/text.ts';

/** What holds when no flag is given. Every other switch is off. */
const IMPLIED: Record<string, unknown> = { ...DEFAULTS, baseline: true, exam: true, sandbox: true };

function toWords(name: string, value: unknown): string[] {
  const flag = name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  if (value === (IMPLIED[name] ?? false)) return [];
  if (typeof value === 'boolean') return [value ? `--${flag}` : `--no-${flag}`];
  if (typeof value === 'string' || typeof value === 'number') return [`--${flag}`, String(value)];
  if (Array.isArray(value)) return value.flatMap((item) => toWords(name, item));
  const { index, count } = Object(value);
  return name === 'shard' ? ['--shard', `${index}/${count}`] : [];
}

/** The command that repeats this call, for a report. Callbacks and graders have no flag, and are left out. */
export function quoteCommand(name: string, options: object): string {
  const flags = Object.entries(options).flatMap(([option, value]) => toWords(option, value));
  return ['agentspawn', currentCommand() ?? '', name, ...flags].map(shellWord).join(' ');
}
