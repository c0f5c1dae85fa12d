import { parseObject } from '../workspace/records.ts';
import { clip } from '../workspace/text.ts';
import { isReplayable, type Replayable } from './sessions.ts';

/** Prompt lengths to try in turn: the most that Codex takes, and one that fits any current model. */
const BUDGETS = [1_000_000, 200_000];

/** sub-agents-mcp signalled a CLI once it had answered, so those codes mean success too. */
const ANSWERED = [0, 137, 143];

function toText({ request, response }: Replayable): string[] {
  const { result = response.stdout, is_error } = parseObject(response.stdout) ?? {};
  if (is_error || !ANSWERED.includes(response.exitCode)) return [];
  return [`<user>\n${request.prompt}\n</user>\n<you>\n${result}\n</you>`];
}

function replay(turns: string[], prompt: string, budget: number): string {
  const kept: string[] = [];
  let room = budget - prompt.length;
  for (const turn of turns.toReversed()) {
    if (room <= 0 || (turn.length > room && kept.length > 0)) break;
    kept.unshift(clip(turn, room));
    room -= turn.length + 1;
  }
  if (kept.length === 0) return prompt;
  const omitted = turns.length > kept.length ? `, less its first ${turns.length - kept.length} turns` : '';
  return `This is your conversation so far${omitted}:\n\n${kept.join('\n')}\n\nAnswer the new message:\n\n${prompt}`;
}

/** The prompt behind the earlier turns, for a CLI that cannot resume them: as many as it may take, then fewer. */
export function buildReplays(history: unknown[], prompt: string): string[] {
  const turns = history.filter(isReplayable).flatMap(toText);
  return [...new Set(BUDGETS.map((budget) => replay(turns, prompt, budget)))];
}
