/** So many rows with the label `expected` were answered with `got`. */
export interface Confusion {
  expected: string;
  got: string;
  count: number;
}

/** Stands for any reply that is not another label. */
export const OTHER = '(other)';

/** Stands for a reply with the right label, in a row that is wrong by a check on something else. */
export const OTHER_CHECK = '(right label, another check failed)';

/** Stands for every row whose label is a list. With a class for each list, one label could be right in most classes. */
export const SEVERAL = '(any of several)';

export const CONFUSION_HEADINGS = ['Expected', 'Right', 'Answered instead'];

/** A row of cells for each label, the most often missed first. */
export function tabulateConfusion(confusion: Confusion[]): string[][] {
  const sum = (cells: Confusion[]): number => cells.reduce((total, { count }) => total + count, 0);
  return [...new Set(confusion.map(({ expected }) => expected))]
    .map((label) => {
      const own = confusion.filter(({ expected }) => expected === label);
      return { label, total: sum(own), wrong: own.filter(({ got }) => got !== label) };
    })
    .sort((a, b) => sum(b.wrong) - sum(a.wrong))
    .map(({ label, total, wrong }) => [
      label,
      `${total - sum(wrong)} of ${total}`,
      wrong.map(({ got, count }) => `${got === OTHER ? 'something else' : got} ×${count}`).join(', '),
    ]);
}
