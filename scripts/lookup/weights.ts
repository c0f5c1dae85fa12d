// The cosine of TF-IDF. Only the frequencies are stored: a row's vector is made when the row is compared.
// biome-ignore-all lint/style/noNonNullAssertion: the tables are read within their lengths, in the hottest loops.
import { FEATURE_BITS, type Visit, visitRuns } from './features.ts';
import type { SearchIndex } from './index-file.ts';

type Frequencies = Pick<SearchIndex, 'sampled' | 'frequencies'>;

/** A power of two, so that a feature's slot is its low bits. */
export const sizeTable = (entries: number): number => 2 ** Math.min(18, Math.max(12, 32 - Math.clz32(entries)));

export function countFrequencies(sample: string[]): Frequencies {
  const frequencies = new Uint32Array(sizeTable(sample.reduce((sum, text) => sum + text.length * 4, 0)));
  const lastRows = new Int32Array(frequencies.length).fill(-1);
  let place = 0;
  const add: Visit = (feature) => {
    const slot = feature & (frequencies.length - 1);
    if (lastRows[slot] !== place) frequencies[slot]!++;
    lastRows[slot] = place;
  };
  for (; place < sample.length; place++) visitRuns(sample[place]!, add);
  return { sampled: sample.length, frequencies };
}

// Shared between calls, which leave them at zero. A page of them costs memory only once it is used.
const counts = new Uint16Array(2 ** FEATURE_BITS);
const asked = new Float64Array(2 ** FEATURE_BITS);

/** How similar each of the rows is to the text, from 0 to 1. All are folded. */
export function compare({ sampled, frequencies }: Frequencies, text: string, rows: string[]): number[] {
  const features: number[] = [];
  const add: Visit = (feature) => {
    if (counts[feature]!++ === 0) features.push(feature);
  };
  /** Visits each feature of a text once, and gives the length of its vector. */
  const weigh = (folded: string, visit: (feature: number, weight: number) => void): number => {
    visitRuns(folded, add);
    let squares = 0;
    for (let feature = features.pop(); feature !== undefined; feature = features.pop()) {
      const rarity = 1 + Math.log((1 + sampled) / (1 + frequencies[feature & (frequencies.length - 1)]!));
      // With the whole rarity, a name or a typing error outweighs what the text is about.
      const weight = (1 + Math.log(counts[feature]!)) * Math.sqrt(rarity);
      counts[feature] = 0;
      squares += weight * weight;
      visit(feature, weight);
    }
    return Math.sqrt(squares);
  };
  const own: number[] = [];
  const ownLength = weigh(text, (feature, weight) => {
    own.push(feature);
    asked[feature] = weight;
  });
  let product = 0;
  const multiply = (feature: number, weight: number): void => {
    product += weight * asked[feature]!;
  };
  const similarities = rows.map((row) => {
    product = 0;
    const length = weigh(row, multiply);
    return Math.min(1, product / (length * ownLength));
  });
  for (const feature of own) asked[feature] = 0;
  return similarities;
}
