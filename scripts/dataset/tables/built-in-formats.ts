// A workbook may name a built-in format by its number alone. hucre does not know the accounting ones, and drops the number.
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';

const STYLES = 'xl/styles.xml';
const ACCOUNTING = {
  41: '_(* #,##0_);_(* \\(#,##0\\);_(* "-"_);_(@_)',
  42: '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_);_(@_)',
  43: '_(* #,##0.00_);_(* \\(#,##0.00\\);_(* "-"??_);_(@_)',
  44: '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)',
};

/** The same workbook, with each accounting format that it uses written out. */
export function spellOutFormats(workbook: Uint8Array): Uint8Array {
  const styles = strFromU8(unzipSync(workbook, { filter: ({ name }) => name === STYLES })[STYLES] ?? new Uint8Array());
  const hasTag = (tag: string, id: string): boolean =>
    new RegExp(`<(\\w+:)?${tag}\\s[^>]*numFmtId=["']${id}["']`).test(styles);
  const missing = Object.entries(ACCOUNTING)
    .filter(([id]) => hasTag('xf', id) && !hasTag('numFmt', id))
    .map(([id, code]) => `<numFmt numFmtId="${id}" formatCode='${code}'/>`);
  if (missing.length === 0) return workbook;
  const spelled = styles.replace(/<\/(\w+:)?styleSheet>/, (end) => `<numFmts>${missing.join('')}</numFmts>${end}`);
  return zipSync({ ...unzipSync(workbook), [STYLES]: strToU8(spelled) }, { level: 0 });
}
