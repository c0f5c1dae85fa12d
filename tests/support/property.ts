import fc from 'fast-check';

/** Seeded, so that a failure repeats. */
export function holds(arbitrary, predicate, numRuns = 200) {
  fc.assert(fc.property(arbitrary, predicate), { seed: 20_261_225, numRuns });
}

/** A text with a few of its lines dropped, doubled or replaced by noise. */
export function damaged(text) {
  const noise = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.constantFrom('---', '```', '> ', '- ', '## ', ': *a', '\t'),
  );
  const edit = fc.tuple(fc.nat(), fc.nat(2), noise);
  return fc.array(edit, { minLength: 1, maxLength: 4 }).map((edits) => {
    const lines = text.split('\n');
    for (const [position, kind, junk] of edits) {
      const at = position % lines.length;
      lines.splice(at, 1, ...[[], [lines[at], lines[at]], [junk + lines[at]]][kind]);
    }
    return lines.join('\n');
  });
}
