// promptfoo's tests as the rows of a CSV file.
import type { Row } from '../formats/table.ts';
import type { Fields } from './data.ts';
import { skip } from './types.ts';

/** Most of promptfoo's assertion types belong to a family. A cell that starts with none is the expected reply. */
const TYPES =
  String.raw`i?contains(?:-[a-z]+)?|(?:context|model-graded|rouge|trace)-[a-z-]+|is-(?:html|json|refusal|sql|xml|valid-[a-z-]+)
  |[a-z]+-(?:rubric|relevance)|trajectory:[a-z-]+|similar(?::(?:cosine|dot|euclidean))?|perplexity(?:-score)?|bleu|gleu|meteor
  |classifier|cost|equals|factuality|finish-reason|g-eval|guardrails|javascript|latency|levenshtein|moderation|pi|python
  |regex|ruby|skill-used|starts-with|tool-call-f1|webhook|word-count|(?:fn|eval|grade)(?=:)
  |[a-z][a-z\d-]*(?=\([\d.]+\):)`.replace(/\s/g, '');
const TYPED_CELL = new RegExp(String.raw`^((?:not-)?(?:${TYPES}))(?:\((\d+(?:\.\d+)?)\))?(?::(.*))?$`, 's');
const SHORT_NAMES: Record<string, string> = { fn: 'javascript', eval: 'javascript', grade: 'llm-rubric' };
const LIST_ITEM = /[\s,]*(?:"((?:\\["\\]|""|[^"])*)"\s*(?=,|$)|([^,\s][^,]*))/gy;
const LABEL_COLUMN = /^__(metric|metadata(:.*)?)$/;

/** `"2,500",seats` is two values. */
export function splitList(text: string): string[] {
  return [...text.matchAll(LIST_ITEM)].map(([, quoted, bare = '']) => {
    if (bare.startsWith('"')) skip('A quote in its list does not end before a comma.');
    return quoted === undefined ? bare.trim() : quoted.replace(/\\(["\\])|"(")/g, '$1$2');
  });
}

function parseExpected(cell: string): Fields {
  const [, type, threshold, value] = TYPED_CELL.exec(cell) ?? [];
  if (type)
    return {
      type: SHORT_NAMES[type] ?? type,
      threshold: threshold ? Number(threshold) : undefined,
      value: value?.trim(),
    };
  if (/^file:\/\/.*\.py(:|$)/.test(cell)) return { type: 'python', value: cell };
  return { type: /^file:\/\/.*\.[cm]?[jt]s$/.test(cell) ? 'javascript' : 'equals', value: cell };
}

/** A special column that is not understood becomes a key that is not, so that its rows are skipped. */
export function parseRow(row: Row): Fields {
  const cells = Object.entries(row);
  const special = cells.filter(
    ([column, cell]) => column.startsWith('__') && cell.trim() && !LABEL_COLUMN.test(column),
  );
  const expected = special.filter(([column]) => column.startsWith('__expected'));
  const { __description, __prefix, __suffix, __threshold, ...others } = Object.fromEntries(
    special.filter((entry) => !expected.includes(entry)),
  );
  return {
    ...others,
    description: __description,
    threshold: __threshold && Number(__threshold),
    vars: Object.fromEntries(cells.filter(([column]) => !column.startsWith('__'))),
    assert: expected.map(([, cell]) => parseExpected(cell.trim())),
    options: { prefix: __prefix, suffix: __suffix },
  };
}
