import { matchLines } from '../formats/document.ts';
import { error, type FileFinding, warning } from '../formats/finding.ts';
import { reviewDates } from '../formats/review-dates.ts';
import { clip } from '../workspace/text.ts';

export function leftOverSlots(file: string, text: string): FileFinding[] {
  return matchLines(text, /\{\{TODO[^}]*(\}\})?/g).map(({ match, line }) =>
    error({ file, line }, 'placeholder', `The slot ${clip(match[0], 50)} is still open. Fill it in, or remove it.`),
  );
}

/** In an agent's own text, these are probably unfinished work. In a suite they could be a case's data. */
export function unfinishedWords(file: string, text: string): FileFinding[] {
  return matchLines(text, /^[\s#*-]*(TODO|TBD|FIXME)\b/g).map(({ match, line }) =>
    warning(
      { file, line },
      'placeholder',
      `"${match[1]}" would reach the model as an instruction. Finish it, or remove it.`,
    ),
  );
}

export function expiredFacts(file: string, text: string): FileFinding[] {
  return reviewDates(text)
    .filter((date) => date.expired)
    .map(({ line, month }) =>
      warning(
        { file, line },
        'expired-fact',
        `This fact was due for review in ${month}. Check it against its source, then move the date.`,
      ),
    );
}
