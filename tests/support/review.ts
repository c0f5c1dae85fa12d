// A greeter whose exam a model judges, and its queue of replies to mark.
import { openQueue } from '../../scripts/review/rows.ts';
import { examFiles, parseRow } from './exam.ts';
import { openLab } from './scratch.ts';

export const JUDGED_SECTION = '## Examples\n\n> {{Message}}\n\n- reply lacks `Rude`\n- judge: It names {{Queue}}.\n';

export const numberOf = ({ task }) => parseRow(task).number;

export function addQueue(lab) {
  return Object.assign(lab, {
    respond: ({ prompt }) => (parseRow(prompt) ? `Answer ${parseRow(prompt).number}` : 'ok'),
    queue: (options = {}) => openQueue(lab.load(), { backend: 'claude', ...options }, lab.dependencies()),
  });
}

export const openReviewLab = (exam = {}) =>
  addQueue(openLab({ files: examFiles({ heldOut: 24, practice: 8, section: JUDGED_SECTION, ...exam }) }));
