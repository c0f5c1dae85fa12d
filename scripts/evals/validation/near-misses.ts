// Checks that forbid something, and passed only on a detail of how it was spelt.
import { createPathMatcher } from '../../checks/paths.ts';
import { showsText } from '../../checks/text.ts';
import { listFileChanges } from '../grade/turn-state.ts';
import type { CaseCheck, TrialContext } from '../types.ts';
import { listTrials, type WarningRule, when } from './warning-rule.ts';

const loosenText = (text: string): string =>
  text
    .trim()
    .replace(/^(["'/])(.+)\1$/, '$2')
    .toLowerCase();

/** `.bak` may have been meant as an ending, and `a.md b.md` as two names. */
const loosenPath = (path: string): string[] =>
  [path, ...path.split(' ')].map((name) => name.toLowerCase().replace(/^(?=\.\w+$)/, '**/*'));

function isNearMiss(context: TrialContext, { kind, turn, args: [literal = ''] }: CaseCheck): boolean {
  if (kind === 'reply-lacks') {
    const [text, { texts = [] } = {}] = [loosenText(literal), context.trial.turns[turn - 1]];
    return text !== '' && texts.some((said) => showsText(said.toLowerCase(), text));
  }
  if (kind !== 'file-absent') return false;
  const matchers = loosenPath(literal).map((glob) => createPathMatcher(glob));
  return listFileChanges(context, turn).some(
    ({ path, after }) => after && matchers.some((matches) => matches(path.toLowerCase())),
  );
}

export const nearMisses: WarningRule = ({ cases }) =>
  when(
    listTrials(cases)
      .filter(({ status }) => status === 'passed')
      .flatMap((result) =>
        result.testCase.checks
          .filter((check) => isNearMiss(result, check))
          .map(({ text }) => `${text} in ${result.trial.case}`),
      ),
    (checks) =>
      `These checks passed, but only on a detail such as letter case, quotes or a space: ${checks}. Read the transcript. To forbid text in any letter case, write \`reply does not match\` with \`(?i)\`.`,
  );
