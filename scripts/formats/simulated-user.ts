// A case's `- user:` and `- turns:` bullets.
import { oneLine } from '../workspace/text.ts';
import type { Block } from './markdown.ts';

/** Without `turns:`, it may send this many messages after the written ones. */
const DEFAULT_MESSAGES = 5;
const MOST_TURNS = 30;

const BULLET = /^(user|turns) ?: ?(.*)$/i;

/** A model that plays the user after a case's last written turn. */
export interface SimulatedUser {
  /** Who it is, what it knows and how it behaves. */
  persona: string;
  /** The longest that the conversation may get, with the written turns. */
  maxTurns: number;
}

type Complain = (line: number, rule: string, message: string) => void;

function parseBullet(block: Block): { name: string; value: string; line: number } | undefined {
  const [, name, value = ''] = (block.type === 'bullet' && BULLET.exec(oneLine(block.raw))) || [];
  return name ? { name: name.toLowerCase(), value, line: block.line } : undefined;
}

export const isAboutUser = (block: Block): boolean => parseBullet(block) !== undefined;

/** "User: hello" is a line of a pasted transcript, so only the lower-case spelling looks like a lost bullet. */
export const readsLikeUserBullet = (words: string): boolean => /^(user: \S|turns: \d+$)/.test(words);

/** Reads both bullets from all the blocks of a case. */
export function readSimulatedUser(blocks: Block[], report: Complain): SimulatedUser | undefined {
  const complain = (line: number, message: string): void => report(line, 'simulated-user', message);
  const quotes = blocks.filter(({ type }) => type === 'quote');
  const bullets = blocks.flatMap((block) => parseBullet(block) ?? []);
  const [user, turns] = ['user', 'turns'].map((name) => bullets.find((bullet) => bullet.name === name));
  for (const bullet of bullets) {
    const { name, line } = bullet;
    if (bullet !== user && bullet !== turns) complain(line, `There is already a \`${name}:\`. Merge the two.`);
    else if (quotes.some((quote) => quote.line > line))
      complain(line, `A simulated user takes over after the last \`>\` turn. Move \`${name}:\` below it.`);
  }
  if (!user) {
    if (turns) complain(turns.line, '`turns:` limits a simulated user, and there is none. Add `- user: …`.');
    return undefined;
  }
  if (!user.value) complain(user.line, 'This describes nobody. Say what the user wants, knows and does.');
  const fallback = { persona: user.value, maxTurns: quotes.length + DEFAULT_MESSAGES };
  if (!turns) return fallback;
  const maxTurns = Number(/^`?(\d+)`?\.?$/.exec(turns.value)?.[1]);
  if (maxTurns > quotes.length && maxTurns <= MOST_TURNS) return { ...fallback, maxTurns };
  complain(
    turns.line,
    `\`turns:\` counts all of the user's messages, the written ones too. Write a whole number from ${quotes.length + 1} to ${MOST_TURNS}.`,
  );
  return fallback;
}
