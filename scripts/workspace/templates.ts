import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { toText } from './files.ts';
import { PACK } from './paths.ts';

/** Fills a template's `{{key}}` marks in one pass, so that a value is never read as a template. */
export function fillTemplate(template: string, values: Record<string, string>): string {
  const text = toText(readFileSync(join(PACK, 'templates', template)));
  return text.replace(/\{\{(\w+)\}\}/g, (mark, key: string) => values[key] ?? mark);
}
