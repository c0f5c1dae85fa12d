import { examFiles, LABELS, makeRows, rowFiles } from './exam.ts';

const THINGS = 'anchor basket candle drum easel fiddle globe hammock inkwell jug kettle lantern'.split(' ');

/** An exam whose practice rows are all installed, since none looks like another or like a held-out one. */
export function lookupExamFiles(options) {
  const practice = THINGS.map((thing, index) => ({ Message: `My ${thing}?`, Queue: LABELS[index % 4] }));
  return { ...examFiles(options), ...rowFiles(practice, makeRows('hidden', 40)) };
}
