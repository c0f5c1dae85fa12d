import type { FileFinding } from '../formats/finding.ts';
import { lintPlaceholders } from '../lint/skill.ts';
import type { Item } from './item.ts';

const ABOUT_AUTHORING =
  /\b(creat|writ|build|develop|author|add|scaffold)\w* ([\w-]+ ){0,4}(skills?|plugins?|hooks?|slash commands?)\b/i;

/** In a guide to writing skills or plugins, paths and placeholders are samples. */
export function teachesAuthoring({ description }: Item): boolean {
  return ABOUT_AUTHORING.test(description);
}

export function literalPlaceholders(item: Item): FileFinding[] {
  return item.kind === 'skill' ? lintPlaceholders(item, teachesAuthoring(item)) : [];
}
