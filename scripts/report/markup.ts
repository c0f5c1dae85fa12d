import { escapeUTF8 } from 'entities/escape';

/** Text that is already HTML or XML. Only `markup` and our own style sheet make one. */
export class Markup {
  constructor(readonly text: string) {}
}

export type Content = Markup | string | number | false | undefined | Content[];

/** XML forbids these outright, and a page has no use for them. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\uFFFE\uFFFF]/gu;

function toText(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.reduce<string>((text, part) => text + toText(part), '');
  return content === false || content === undefined ? '' : escapeUTF8(String(content).replace(UNPRINTABLE, ''));
}

/** A template whose values are escaped, so that whatever a model or a user wrote stays text. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.reduce((text, part, index) => text + toText(values[index - 1]) + part));
}
