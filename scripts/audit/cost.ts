import { basename } from 'node:path';
import { type FileFinding, warning } from '../formats/finding.ts';
import { isUserOnly } from '../formats/front-matter.ts';
import type { Item } from './item.ts';

/** Claude Code cuts a skill's `description` and `when_to_use` here. An agent's is sent whole. */
export const MOST_SKILL_CHARS = 1536;

/** A rule of thumb for English. */
const CHARS_PER_TOKEN = 4;

/** Two hundredths of a context of 200,000. */
const HEAVY_TOKENS = 4000;

/** The characters that the list of all skills may take, by the model's context window. */
const LISTING_BUDGET = { small: 8000, large: 30_000 };

/** How many of those Claude Code's own skills take. */
const BUILT_IN_LISTING = 6300;

/** What the descriptions add to every conversation. The tokens are estimates. */
export interface Cost {
  descriptions: number;
  tokens: number;
  largest: { file: string; name: string; tokens: number }[];
}

export function isListed(item: Item): boolean {
  return item.description !== '' && !isUserOnly(item);
}

export function formatListing({ kind, description, data: { when_to_use } }: Item): string {
  return kind === 'skill' && when_to_use ? `${description} - ${when_to_use}` : description;
}

function estimateTokens(item: Item): number {
  const sent = formatListing(item).slice(0, item.kind === 'skill' ? MOST_SKILL_CHARS : undefined);
  return Math.ceil(`- ${item.name}: ${sent}`.length / CHARS_PER_TOKEN);
}

/** Every name is listed. Then each description is added in turn, if it still fits. */
function findUndescribed(skills: Item[], budget: number): Item[] {
  const names = skills.map(({ name, plugin }) => `- ${plugin ? `${basename(plugin)}:` : ''}${name}\n`);
  let room = budget - BUILT_IN_LISTING - names.join('').length;
  const cut: Item[] = [];
  for (const skill of skills) {
    const { length } = `: ${formatListing(skill).slice(0, MOST_SKILL_CHARS)}`;
    if (length <= room) room -= length;
    else cut.push(skill);
  }
  return cut;
}

/** A small window cuts a few descriptions in nearly every setup, so there it takes over half of them to warn. */
export function overListingBudget(items: Item[]): FileFinding[] {
  const skills = items.filter((item) => item.kind === 'skill' && isListed(item));
  const small = findUndescribed(skills, LISTING_BUDGET.small);
  const large = findUndescribed(skills, LISTING_BUDGET.large);
  const first = large[0] ?? (small.length > skills.length / 2 ? small[0] : undefined);
  const message = `Claude sees only the name of about ${small.length} of these ${skills.length} skills on a model with a 200,000-token window, such as Haiku 4.5, and of ${large.length} with a million-token window. Shorten the descriptions, or set \`disable-model-invocation: true\` on skills that you start yourself.`;
  return first ? [warning(first.placeOf('description'), 'listing-budget', message)] : [];
}

export function estimateCost(items: Item[]): { cost: Cost; findings: FileFinding[] } {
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
