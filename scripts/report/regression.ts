// The words for what a regression case could not take from the real conversation.
import type { Mask } from '../upkeep/secrets.ts';
import type { StartGap } from '../upkeep/starting-point.ts';
import { bullets, clip, count, oneLine, shellWord } from '../workspace/text.ts';

const NO_OWN_START = 'so the case has no `ref` of its own and no uncommitted changes';

function list(paths: string[]): string {
  const names = oneLine(paths.join(', '));
  return names.length > 300 ? `${clip(names, 300)} (${count(paths.length, 'file')})` : names;
}

export function describeGap({ code, params }: StartGap): string {
  switch (code) {
    case 'no-time':
      return `The record does not say when or where the agent ran, ${NO_OWN_START}.`;
    case 'no-repo':
      return `The suite has no \`repo:\`, so the case has none of the files of ${params.folder}. Add those that the agent needs as \`file=\` blocks.`;
    case 'no-commit':
      return `Git does not know which commit ${params.folder} had then, ${NO_OWN_START}. If you do, add \`- ref: <commit>\` to the case.`;
    case 'foreign-commit':
      return `The agent ran at ${params.commit}, which the suite's repository lacks, ${NO_OWN_START}. Fetch that commit there first.`;
    case 'estimated':
      return `No reflog goes back that far, so \`ref\` is an estimate: the last commit made before the run. Check it.`;
    case 'unreachable':
      return `No branch or tag has this commit, so git will remove it in time. Keep it: \`git tag regression-${params.commit.slice(0, 7)} ${params.commit}\`.`;
    case 'no-checkout':
      return `There is no checkout at ${params.folder} any more, so \`ref\` comes from its branch, and its uncommitted changes are unknown.`;
    case 'subfolder':
      return `The agent ran in ${shellWord(params.folder)}, and a trial starts in the top folder. If that matters, say so in the prompt.`;
    case 'unknown':
      return `These changed after the agent began, and the record does not show what they held before. The case takes them as \`ref\` has them: ${list(params.paths)}.`;
    case 'deleted':
      return `These had been deleted, which a case cannot say, so a trial has them: ${list(params.paths)}.`;
    case 'not-text':
      return `A \`file=\` block cannot hold these, so they are left out: ${list(params.paths)}.`;
    case 'too-large':
      return `The case has no room for these, so they are left out: ${list(params.paths)}.`;
    case 'held-out':
      return `These hold rows of the exam, so they are left out: ${list(params.paths)}.`;
    case 'after-shell':
      return `The record shows these only after the agent had run a shell command. Check that they hold no change of its own: ${list(params.paths)}.`;
    case 'line-ends':
      return `In a \`file=\` block every line ends in LF, which changes these: ${list(params.paths)}.`;
  }
}

export function describeMasks(masks: Mask[]): string {
  const masked = masks.length > 0 ? `Masked:\n${bullets(masks.map(({ kind, start }) => `${kind}: ${start}`))}\n` : '';
  return `${masked}Only obvious secrets are masked. Read the case for others, and for personal data.`;
}
