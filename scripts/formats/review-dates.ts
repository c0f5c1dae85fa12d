import { statSync } from 'node:fs';
import { ifPresent, readText } from '../workspace/files.ts';
import { MAX_PAGE_BYTES, matchLines } from './document.ts';

export interface ReviewDate {
  line: number;
  /** YYYY-MM */
  month: string;
  /** A fact holds through its review month. */
  expired: boolean;
}

export function reviewDates(text: string, now = new Date()): ReviewDate[] {
  const thisMonth = now.toISOString().slice(0, 7);
  return matchLines(text, /\[Review:\s*(\d{4})-(\d{1,2})(?:-\d{1,2})?\s*\]/gi).map(({ match, line }) => {
    const month = `${match[1]}-${match[2]?.padStart(2, '0')}`;
    return { line, month, expired: month < thisMonth };
  });
}

/** A file that is larger than any page holds data, and is not read. */
export function readReviewDates(file: string): ReviewDate[] {
  const size = ifPresent(() => statSync(file))?.size ?? 0;
  return size > MAX_PAGE_BYTES ? [] : reviewDates(readText(file) ?? '');
}
