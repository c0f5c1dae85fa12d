const GAP = ' […] ';

const isTrail = (text: string, at: number): boolean => (text.charCodeAt(at) & 0xfc00) === 0xdc00;

/** Keeps `kept` UTF-16 units or just under. The end counts too: a question often follows a long quotation. */
function dropMiddle(text: string, kept: number): string {
  const head = Math.ceil((kept * 2) / 3);
  const tail = text.length - (kept - head);
  return (
    text.slice(0, isTrail(text, head) ? Math.max(0, head - 1) : head) +
    GAP +
    text.slice(isTrail(text, tail) ? tail + 1 : tail)
  );
}

/** Drops the middle of a text until `measure` gives at most `budget`, or only the mark of the gap is left. */
export function cut(text: string, budget: number, measure = (part: string): number => part.length): string {
  if (text.length <= GAP.length || (text.length <= budget && measure(text) <= budget)) return text;
  let kept = Math.max(0, Math.min(budget, text.length) - GAP.length);
  for (;;) {
    const part = dropMiddle(text, kept);
    const size = measure(part);
    if (size <= budget || kept === 0) return part;
    kept = Math.max(0, Math.floor((kept * budget) / size));
  }
}

/** The largest size to which the longer of `sizes` can be cut so that all fit in `total`. Infinity if they fit uncut. */
export function findFairShare(sizes: ArrayLike<number>, total: number): number {
  let left = total;
  let waiting = sizes.length;
  for (const size of Uint32Array.from(sizes).sort()) {
    if (size * waiting > left) return Math.floor(left / waiting);
    left -= size;
    waiting--;
  }
  return Number.POSITIVE_INFINITY;
}
