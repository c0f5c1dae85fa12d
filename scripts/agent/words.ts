/** The words of a cell, without case or punctuation. */
export function listWords(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
}

/** With a space on each side of every word, so that `includes` finds whole words only. */
export function spaceWords(text: string): string {
  return ` ${listWords(text).join(' ')} `;
}
