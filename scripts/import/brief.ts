import { stringify } from 'yaml';
import type { Copy } from './copy.ts';

const inline = (value: unknown): string =>
  stringify(value, { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 }).trim();

/** Sets each key of the front matter where it stands, or where a comment suggests it, or else at the end. */
export function setKeys(page: string, keys: Record<string, unknown> = {}): string {
  return Object.entries(keys).reduce((text, [key, value]) => {
    const end = text.indexOf('\n---', 1);
    const head = text.slice(0, end);
    const line = `${key}: ${inline(value)}`;
    const place = [`^${key}: .*`, `^# ${key}: .*`].map((form) => new RegExp(form, 'm')).find((form) => form.test(head));
    return (place ? head.replace(place, () => line) : `${head}\n${line}`) + text.slice(end);
  }, page);
}

/** Puts what the original says of itself in place of a scaffold's defaults. */
export function fillBrief(scaffold: string, { tools, skills = [], model, keys }: Copy['brief']): string {
  return setKeys(scaffold, keys)
    .replace(/^tools: .*/m, () => `tools: ${inline(tools)}${model ? `\nmodel: ${inline(model)}` : ''}`)
    .replace(/^skills: .*/m, () => `skills: ${inline(skills)}`);
}
