export type Tier = 1 | 2 | 3;

interface TierRules {
  trials: number;
  promptLines: number;
  fewestCases: { representative: number; edge: number; adversarial: number };
}

export const TIERS: Record<Tier, TierRules> = {
  1: { trials: 1, promptLines: 60, fewestCases: { representative: 5, edge: 0, adversarial: 0 } },
  2: { trials: 2, promptLines: 120, fewestCases: { representative: 10, edge: 3, adversarial: 2 } },
  3: { trials: 3, promptLines: 150, fewestCases: { representative: 15, edge: 5, adversarial: 5 } },
};

/** The score below which a case counts against the verdict. */
export function leastScore(tier: Tier, dimension: string): number {
  return tier === 3 && dimension === 'correctness' ? 4 : 3;
}
