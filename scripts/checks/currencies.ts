// Which currencies a sign or a code may stand for. `$` is any dollar or peso, and `USD` is one of them.
import { foldText } from './text.ts';

/** Signs in common use that `Intl` gives to fewer currencies, or to none, with a part of those currencies' names. */
const SIGNS_BY_NAME: Record<string, RegExp> = {
  $: /dollar|peso/i,
  '£': /pound/i,
  fr: /franc/i,
  rs: /rupee/i,
  euro: /euro/i,
  rmb: /yuan/i,
  円: /yen/i,
  元: /yuan|taiwan|hong kong/i,
};

let codesBySign: Map<string, string[]> | undefined;

function indexSigns(): Map<string, string[]> {
  const names = new Intl.DisplayNames('en', { type: 'currency' });
  const index = new Map<string, string[]>();
  for (const currency of Intl.supportedValuesOf('currency')) {
    const usual = new Intl.NumberFormat('en', { style: 'currency', currency, currencyDisplay: 'narrowSymbol' })
      .formatToParts(1)
      .flatMap(({ type, value }) => (type === 'currency' ? [value, ...(value.match(/\p{Sc}/u) ?? [])] : []));
    const common = Object.entries(SIGNS_BY_NAME).flatMap(([sign, name]) =>
      name.test(names.of(currency) ?? '') ? sign : [],
    );
    for (const sign of [currency, ...usual, ...common].map((written) => written.toLowerCase()))
      index.set(sign, [...(index.get(sign) ?? []), currency.toLowerCase()]);
  }
  return index;
}

/** For a code or a usual sign in lower case, such as myr and rm. */
export function listCodes(sign: string): string[] {
  codesBySign ??= indexSigns();
  return codesBySign.get(sign) ?? [];
}

/** The letters in US$ or $CA choose among the sign's currencies, if any code starts with them. */
function listMeanings(word: string): string[] {
  const [sign] = /\p{Sc}/u.exec(word) ?? [];
  if (!sign) return listCodes(word);
  const chosen = listCodes(sign).filter((code) => code.startsWith(word.replace(sign, '')));
  const known = [...listCodes(word), ...chosen];
  return known.length > 0 ? known : listCodes(sign);
}

function listWords(amount: string): string[] {
  const text = foldText(amount).toLowerCase();
  return text.match(/[\p{L}\p{Sc}]+/gu) ?? [];
}

/** Whether two amounts both name a currency, and it cannot be the same one. */
export function differInCurrency(one: string, other: string): boolean {
  const areApart = (a: string[], b: string[]): boolean =>
    a.length > 0 && b.length > 0 && !a.some((code) => b.includes(code));
  return listWords(one).some((a) =>
    listWords(other).some((b) => a !== b && areApart(listMeanings(a), listMeanings(b))),
  );
}
