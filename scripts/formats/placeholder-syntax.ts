// What the suite's parser and the escaping of values both need to know of a placeholder.

export const PLACEHOLDER = /\{\{([^{}\n]*[^{}\s][^{}\n]*)\}\}/g;

/** How to write a value at one place so that it stays text, or why that cannot be done there. */
export type Escaping = { escape(value: string): string } | { fault: string };

/** With a letter in place of each placeholder, so that the syntax around them can be read. */
export function blankPlaceholders(text: string): string {
  return text.replace(PLACEHOLDER, 'x');
}
