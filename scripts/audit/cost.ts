import { type Finding, warning } from '../formats/finding.ts';
import type { Item } from './item.ts';

/** Claude Code cuts a skill's `description` and `when_to_use` here. An agent's is sent whole. */
export const MOST_SKILL_CHARS = 1536;

/** A rule of thumb for English. */
const CHARS_PER_TOKEN = 4;

/** Two hundredths of a context of 200,000. */
const HEAVY_TOKENS = 4000;

/** What the descriptions add to every conversation. The tokens are estimates. */
export interface Cost {
  descriptions: number;
  tokens: number;
  largest: { file: string; name: string; tokens: number }[];
}

export function isListed({ description, data }: Item): boolean {
  return description !== '' && String(data['disable-model-invocation']) !== 'true';
}

export function formatListing({ kind, description, data: { when_to_use } }: Item): string {
  return kind === 'skill' && when_to_use ? `${description} - ${when_to_use}` : description;
}

function estimateTokens(item: Item): number {
  const sent = formatListing(item).slice(0, item.kind === 'skill' ? MOST_SKILL_CHARS : undefined);
  return Math.ceil(`- ${item.name}: ${sent}`.length / CHARS_PER_TOKEN);
}

export function estimateCost(items: Item[]): { cost: Cost; findings: Finding[] } {
  const rows = items
    .filter(isListed)
    .map((item) => ({ item, tokens: estimateTokens(item) }))
    .sort((a, b) => b.tokens - a.tokens);
  const tokens = rows.reduce((sum, row) => sum + row.tokens, 0);
  const largest = rows.slice(0, 3).map(({ item: { file, name }, tokens }) => ({ file, name, tokens }));
  const message = `Together the descriptions add about ${tokens} tokens to every conversation, and this is the longest. Shorten them, or move agents into the projects that use them.`;
  return {
    cost: { descriptions: rows.length, tokens, largest },
    findings:
      rows[0] && tokens > HEAVY_TOKENS
        ? [warning(rows[0].item.placeOf('description'), 'description-cost', message)]
        : [],
  };
}
