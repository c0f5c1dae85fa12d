const Z_95 = 1.959964;

export interface Rate {
  passed: number;
  total: number;
  /** The 95% Wilson interval. */
  low: number;
  high: number;
}

export function wilson(passed: number, total: number): Rate {
  if (total === 0) return { passed, total, low: 0, high: 1 };
  const z2 = Z_95 ** 2;
  const centre = (passed + z2 / 2) / (total + z2);
  const margin = (Z_95 * Math.sqrt((passed * (total - passed)) / total + z2 / 4)) / (total + z2);
  return { passed, total, low: Math.max(0, centre - margin), high: Math.min(1, centre + margin) };
}

/** The two-sided p-value of an exact sign test. Ties are left out by the caller. */
export function signTest(wins: number, losses: number): number {
  const total = wins + losses;
  // In logarithms, since 0.5 ** total is zero from 1,075 on.
  let logTerm = total * Math.log(0.5);
  let tail = 0;
  for (let count = 0; count <= Math.min(wins, losses); count++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((total - count) / (count + 1));
  }
  return Math.min(1, 2 * tail);
}

export function lowerMedian(values: number[]): number | undefined {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length / 2) - 1];
}

export function mean(values: number[]): number {
  return values.length === 0 ? 0 : values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function meanIfAny(values: number[]): number | undefined {
  return values.length === 0 ? undefined : mean(values);
}

/** The z below which `share` of a normal distribution lies, for a share of a half or more. Abramowitz and Stegun, 26.2.22. */
export function normalQuantile(share: number): number {
  const t = Math.sqrt(-2 * Math.log(1 - share));
  return t - (2.30753 + 0.27061 * t) / (1 + 0.99229 * t + 0.04481 * t ** 2);
}
