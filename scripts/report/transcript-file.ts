import { spellCheck, type TrialResult } from '../evals/policy/trials.ts';
import { nameTurns } from '../evals/turns.ts';
import type { Run } from '../evals/types.ts';
import { bullets, clip, count } from '../workspace/text.ts';
import { type ShownChange, showChanges } from './changes.ts';
import { CUT_SHORT, nameOutcome } from './failures.ts';

/** Indented, so that nothing in it can pass for the transcript's own structure. */
const verbatim = (text: string): string => (text || '(nothing)').replace(/^/gm, '    ');

function describeChange({ path, verb, text }: ShownChange): string {
  if (verb === 'Removed') return `Removed ${path}`;
  return `${verb === 'Changed' ? verb : 'Wrote'} ${path}:\n\n${verbatim(text)}`;
}

/** A trial as Markdown, for a person or the evaluator to read. */
export function renderTranscript(run: Run, result: TrialResult): string {
  const { testCase, variant, trial, checks, scores } = result;
  const turns = trial.turns.flatMap(({ prompt, simulated, calls, texts, reply }, index) => {
    const { shown, rest } = showChanges(run, result, index + 1);
    return [
      `## Turn ${index + 1}`,
      `${simulated ? 'Simulated user' : 'User'}:\n\n${verbatim(prompt)}`,
      ...calls.map(
        ({ name, input, output, denied }) =>
          `Tool ${name}${denied ? ' (denied)' : ''}:\n\n${verbatim(`${JSON.stringify(input)}\n${output}`)}`,
      ),
      ...shown.map(describeChange),
      ...(rest.length > 0 ? [`Changed ${count(rest.length, 'more file')}: ${clip(rest.join(', '), 2000)}`] : []),
      ...texts.filter((text) => text !== reply).map((text) => `Said between tool calls:\n\n${verbatim(text)}`),
      `Reply:\n\n${verbatim(reply)}`,
    ];
  });
  return `${[
    `# ${testCase.id} (${variant.label}): ${nameOutcome(result)}`,
    bullets([
      ...checks.map(
        (check) =>
          `${check.status}, ${nameTurns(check)}: ${spellCheck(result, check)}${check.reason ? ` (${check.reason})` : ''}`,
      ),
      ...scores.map(({ dimension, score, reason }) => `${dimension} ${score}: ${reason}`),
    ]),
    ...(testCase.user.simulated
      ? [`The simulated user was told:\n\n${verbatim(testCase.user.simulated.persona)}`]
      : []),
    ...(trial.remote ? ['Its transcript is on another machine.'] : turns),
    ...(trial.user?.wasCut ? [CUT_SHORT] : []),
    ...(trial.error ? [`It ended in an error:\n\n${verbatim(trial.error.message)}`] : []),
  ].join('\n\n')}\n`;
}
