/** The shell quote that is open at the end of `text`, if any. */
export function openQuote(text: string): string {
  return /['"]/.exec(text.replace(/\\.|'[^']*'|"(\\.|[^"\\])*"/gs, ''))?.[0] ?? '';
}
