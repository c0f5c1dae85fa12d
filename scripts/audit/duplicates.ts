import { error, type FileFinding, warning } from '../formats/finding.ts';
import { shortPath } from '../workspace/paths.ts';
import { isListed } from './cost.ts';
import type { Item } from './item.ts';

/** The share of their words that two descriptions must have in common. */
const ALIKE = 0.75;

const FILLER = new Set(
  'a an and any are as at be by for from in is it of on or that the this to use used when with you your agent skill should proactively'.split(
    ' ',
  ),
);

function splitWords(text: string): Set<string> {
  const words = text.toLowerCase().match(/[\p{L}\p{N}+#]+/gu) ?? [];
  return new Set(words.filter((word) => !FILLER.has(word)).map((word) => word.replace(/(?<=...)(ing|ed|e?s|e)$/, '')));
}

/** A plugin's names carry its own in front, so they clash only within it. */
export function duplicateNames(items: Item[]): FileFinding[] {
  const groups = new Map<string, Item[]>();
  return items.flatMap((item) => {
    const key = JSON.stringify([item.kind, item.plugin, item.name]);
    const earlier = groups.get(key) ?? [];
    groups.set(key, [...earlier.slice(0, 20), item]);
    const twin = earlier.find(({ scope }) => scope === item.scope) ?? earlier[0];
    if (!twin) return [];
    const message = `${shortPath(twin.file)} is also named "${item.name}", and Claude Code keeps only one of them. Rename or remove one.`;
    const isCertain = twin.scope === item.scope && item.kind === 'agent';
    return [(isCertain ? error : warning)(item.placeOf('name'), 'duplicate-name', message)];
  });
}

interface Worded {
  item: Item;
  words: Set<string>;
  name: string[];
}

/** Descriptions from one template, for python-expert and rust-expert, do not compete: each names its own subject. */
function compete(one: Worded, other: Worded, shared: number): boolean {
  const namesOwnSubject = (own: Worded, { words }: Worded): boolean =>
    own.name.some((word) => own.words.has(word) && !words.has(word));
  const isAlike = shared >= ALIKE * (one.words.size + other.words.size - shared);
  const isSameKind = one.item.kind === other.item.kind && one.item.name !== other.item.name;
  return isAlike && isSameKind && !(namesOwnSubject(one, other) && namesOwnSubject(other, one));
}

/** Each item is held against the earlier ones, through an index of their words. */
export function competingDescriptions(all: Item[]): FileFinding[] {
  const items = all
    .filter(isListed)
    .map((item) => ({ item, words: splitWords(item.description), name: [...splitWords(item.name)] }));
  const holders = new Map<string, number[]>();

  return items.flatMap((own, index) => {
    const shared = new Uint16Array(index);
    const candidates: number[] = [];
    const least = Math.ceil(ALIKE * own.words.size);
    for (const word of own.words) {
      const earlier = holders.get(word) ?? [];
      for (const other of earlier) if (++(shared[other] as number) === least) candidates.push(other);
      earlier.push(index);
      holders.set(word, earlier);
    }
    const duplicate = items[candidates.find((other) => compete(own, items[other] as Worded, shared[other] ?? 0)) ?? -1];
    if (!duplicate) return [];
    const message = `This is so similar to the description in ${shortPath(duplicate.item.file)} that either may be picked. Say in each when to use it and not the other, or merge them.`;
    return [warning(own.item.placeOf('description'), 'competing-description', message)];
  });
}
