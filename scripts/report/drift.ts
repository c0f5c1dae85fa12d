import type { RefDrift } from '../agent/drift.ts';
import { clip, count, oneLine } from '../workspace/text.ts';

export function describeDrift(agent: string, { head, commits, instructions, lockfiles, isMined }: RefDrift): string {
  const name = (what: string, paths: string[]): string[] =>
    paths.length > 0 ? [`${what} (${clip(oneLine(paths.join(', ')), 200)})`] : [];
  const changed = [...name('the instructions', instructions), ...name('the dependencies', lockfiles)].join(' and ');
  const mine = isMined ? ` run \`agentspawn examples ${agent} --from-git --allow-run\` for the new fixes,` : '';
  return [
    `The suite's \`ref\` is ${count(commits, 'commit')} behind its repository, and the results are for the older code.`,
    changed ? `Since then, ${changed} have changed.` : 'No instructions file or lockfile has changed since.',
    `To catch up, write \`ref: "${head}"\`,${mine} and have the user type /build ${agent}.`,
  ].join(' ');
}
