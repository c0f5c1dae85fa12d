import { writeAtomic } from '../workspace/files.ts';
import { programPath } from '../workspace/records.ts';
import { bullets } from '../workspace/text.ts';
import type { TrialResult } from './cases.ts';
import { fileChanges } from './scenes.ts';

/** Indented, so that nothing in it can pass for the transcript's own structure. */
const verbatim = (text: string): string => (text || '(nothing)').replace(/^/gm, '    ');

function toMarkdown({ played, status, checks, scores }: TrialResult): string {
  const changes = fileChanges(played);
  const turns = played.trial.turns.flatMap(({ prompt, calls, reply }, index) => [
    `## Turn ${index + 1}`,
    `User:\n\n${verbatim(prompt)}`,
    ...calls.map(
      ({ name, input, output, denied }) =>
        `Tool ${name}${denied ? ' (denied)' : ''}:\n\n${verbatim(`${JSON.stringify(input)}\n${output}`)}`,
    ),
    ...(changes[index] ?? []).map(({ path, after }) =>
      after === undefined ? `Removed ${path}` : `Wrote ${path}:\n\n${verbatim(after)}`,
    ),
    `Reply:\n\n${verbatim(reply)}`,
  ]);
  return `${[
    `# ${played.testCase.id} (${played.arm}): ${status}`,
    bullets([
      ...checks.map(
        ({ status, turn, text, reason }) => `${status}, turn ${turn}: ${text}${reason ? ` (${reason})` : ''}`,
      ),
      ...scores.map(({ dimension, score, reason }) => `${dimension} ${score}: ${reason}`),
    ]),
    ...turns,
  ].join('\n\n')}\n`;
}

/** Writes a trial out for a person or the evaluator to read, and gives the file's path. */
export function writeTranscript(result: TrialResult): string {
  const { subject, trial } = result.played;
  const file = programPath(subject.agent, 'runs', trial.key, `${trial.id}.md`);
  writeAtomic(file, toMarkdown(result));
  return file;
}
