import { stringify } from 'yaml';
import type { Copy } from './copy.ts';

const inline = (value: unknown): string =>
  stringify(value, { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 }).trim();

/** Puts what the original says of itself in place of a scaffold's defaults. */
export function fillBrief(scaffold: string, { tools, skills = [], model }: Copy['brief']): string {
  return scaffold
    .replace(/^tools: .*/m, () => `tools: ${inline(tools)}${model ? `\nmodel: ${inline(model)}` : ''}`)
    .replace(/^skills: .*/m, () => `skills: ${inline(skills)}`);
}
