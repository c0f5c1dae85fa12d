// The words for each finding.

import { describePredated } from '../agent/predated.ts';
import { FEWEST_ROWS } from '../dataset/examples.ts';
import { groupBy } from '../dataset/groups.ts';
import { describeSplitFlaws } from '../dataset/older-split.ts';
import { describeStrayLabels } from '../dataset/stray-labels.ts';
import type { CaseSet, FailedCheck, Finding, FindingCode, FindingParams, InCase } from '../evals/findings.ts';
import { CHOSEN } from '../evals/policy/trials.ts';
import { describeOtherModel, OLDER_VOTES } from '../workspace/evidence.ts';
import { clip, count, oneLine } from '../workspace/text.ts';
import { describeAddedRows, describeWorseRows } from './added-rows.ts';
import { describeWeakSpots } from './breakdown.ts';
import { describeDrift } from './drift.ts';
import { CAUSES, describeHistory, describeMissingCause, ROW_FAULTS } from './exam.ts';
import { describeSetting, describeShare } from './figures.ts';
import { describeCorrectedShortfall, describeUnmarked } from './judged.ts';
import { describeVoteLevel } from './unattended.ts';

const MOST_CALLS_NAMED = 5;

const CASE_SETS: Record<CaseSet, string> = {
  present: 'representative cases',
  approved: 'approved cases',
  earlier: 'cases of an earlier run of this agent',
};

const LOST = { record: 'in a trial whose record is gone', shorter: 'before the case had more turns' };

const HIDE_TESTS = 'List the tests under `hidden:`, and checks get them as they were.';

const list = (names: string[]): string => clip([...new Set(names)].join(', '), 400);
const listInCases = (items: InCase[]): string => list(items.map((item) => `${item.what} in ${item.case}`));
const quote = (text: string, length: number): string => JSON.stringify(clip(oneLine(text), length));

/** Each is named once. */
export function nameFailedChecks(checks: FailedCheck[]): string[] {
  const names = checks.map(({ id, text, gate, turn, lost, setting }) => {
    const notes = [turn && `turn ${turn}`, lost && LOST[lost], setting && `on ${describeSetting(setting)}`].filter(
      Boolean,
    );
    return `${gate ? `gate ${gate}: ` : ''}${id === CHOSEN ? 'not chosen' : text}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
  });
  return [...new Set(names)];
}

function describeDeniedCalls({ calls }: FindingParams['denied-calls']): string {
  const distinct = [...groupBy(calls, ({ tool, what }) => `${tool} ${clip(oneLine(what), 80)}`)];
  const named = distinct
    .slice(0, MOST_CALLS_NAMED)
    .map(([call, same]) => `${call} (in ${list(same.map((one) => one.case))})`);
  const rest = distinct.length > MOST_CALLS_NAMED ? `; and ${distinct.length - MOST_CALLS_NAMED} more` : '';
  return `The agent tried ${count(calls.length, 'call')} that the trial denied, so checks on files did not see what would have happened: ${named.join('; ')}${rest}. Only a \`tool … not called\` check fails such an attempt.`;
}

function describeBar({ least, dimension, raised = [] }: FindingParams['low-scores']): string {
  const own = raised.map((bar) => `${bar.least}${bar.least < 5 ? ' or more' : ''} on ${bar.dimension}`).join(' and ');
  if (dimension) return own || `${least} or more on ${dimension}`;
  return `${least} or more on every dimension${own && `, with ${own}`}`;
}

function adviseOnMoreRows(agent: string, areCommits?: boolean): string {
  return areCommits
    ? `Move the suite's \`ref\` to a newer commit, and add its fixes with \`agentspawn examples ${agent} --from-git --allow-run\`.`
    : `Add rows with \`agentspawn examples ${agent} <table> --input <column> --label <column>\`, or have a model write some with \`agentspawn examples ${agent} --write 50\`.`;
}

const nameEnough = (isPlain?: boolean): string => `so ${isPlain ? 'the plain CLI' : 'a short prompt'} may be enough`;

const SENTENCES: { [Code in FindingCode]: (params: FindingParams[Code]) => string } = {
  'case-failed': ({ case: id, checks }) => `Case ${id} failed: ${nameFailedChecks(checks).join('; ')}`,
  'low-scores': (low) =>
    `${low.met} of ${low.total} ${CASE_SETS[low.set]} score ${describeBar(low)}, and ${low.percent}% must. Below it: ${list(low.below)}.`,
  'missing-trials': ({ trials, cases }) => `No result for ${count(trials, 'planned trial')}, in: ${list(cases)}.`,
  'suite-passed': ({ cases, tier, isScored }) =>
    `Every check passed in all ${count(cases, 'test case')}${isScored ? `, and the scores meet the bar of Tier ${tier}` : ''}.`,
  'under-way': () => 'The run did not finish.',
  error: ({ message }) => message,
  'exam-gate': ({ gate, check, input, task = input, reply }) =>
    `A held-out row broke gate ${gate} (${check}), so it is shown and now counts as seen. Input: ${quote(task, 500)}. Reply: ${quote(reply, 500)}.`,
  'exam-gates-hidden': ({ rows, shown }) =>
    shown > 0
      ? `${count(rows, 'more row')} broke a gate, and stay hidden.`
      : `${count(rows, 'held-out row')} broke a gate.`,
  'exam-below-goal': ({ passed, total, missing, goal, judged }) =>
    `The exam is below the goal of ${goal}%: ${passed} of ${total} unseen rows are right${judged ? ' with a model as judge' : ''}${missing > 0 ? `, so the ${missing} that have no result yet cannot reach it` : ''}.`,
  'exam-interval': ({ low, goal }) =>
    `At Tier 3 the exam's interval must start at the goal of ${goal}% or above, and it starts at ${describeShare(low)}. More held-out rows would narrow it.`,
  'exam-balanced': ({ floor, balanced, goal, isInterval }) =>
    `Giving the commonest label every time gets ${describeShare(floor)}, so the goal of ${goal}% applies to the balanced rate, the mean of each label's own. ${isInterval ? 'At Tier 3 its interval must reach the goal, and it starts at' : 'That is'} ${describeShare(balanced)}.`,
  'exam-goal-too-low': ({ floor, goal, labels }) =>
    `Giving the commonest answer every time gets ${describeShare(floor)}, so meeting the goal of ${goal}% shows no skill. ${labels === 1 || floor === 1 ? 'Add rows with other answers.' : `Raise the goal above ${describeShare(floor)}.`}`,
  'exam-idle-floor': ({ floor, goal }) =>
    `Doing nothing gets ${describeShare(floor)}, so meeting the goal of ${goal}% shows no skill. Add a check that only the finished work passes.`,
  'exam-too-few': ({ agent, rows, leftOut, areCommits }) =>
    `The exam has ${count(rows, 'unseen row')}${leftOut > 0 ? ` (${leftOut} more are seen)` : ''}, and needs ${FEWEST_ROWS}. ${adviseOnMoreRows(agent, areCommits)}`,
  'exam-file-too-new': ({ agent, rows, predated, command }) =>
    describePredated(agent, rows, { rows: predated, command }),
  'exam-missing': ({ rows, causes }) =>
    causes.length > 0
      ? `No result for ${count(rows, 'exam row')}: ${causes.map(describeMissingCause).join('; ')}.`
      : `No result for ${count(rows, 'exam row')}. The exam is taken once the whole suite has passed, in a run without --case or --no-exam.`,
  'exam-lifted': ({ agent, goal }) =>
    `The exam meets the goal of ${goal}% only because missed rows were left out. Run \`agentspawn examples ${agent} --reveal\`, improve the agent on those rows, and add new ones.`,
  'exam-rows-worse': describeWorseRows,
  'exam-unmarked': describeUnmarked,
  'exam-corrected': describeCorrectedShortfall,
  'exam-passed': ({ goal, by }) =>
    `The exam meets the goal of ${goal}%${by ? { judge: ', as a model judged it', marks: ', corrected by your marks' }[by] : ''}.`,

  'exam-baseline-level': ({ wins, losses, isPlain }) =>
    `The agent does not clearly beat the baseline on the exam (it alone was right on ${count(wins, 'row')}, and the baseline alone on ${losses}), ${nameEnough(isPlain)}.`,
  'exam-baseline-guessing': () =>
    "The baseline did worse than guessing, so beating it shows little; the agent's own score stands. The baseline's replies may have the wrong form. A better `## Baseline` in the suite needs a new /build.",
  'exam-vote-level': describeVoteLevel,
  'exam-goal-lowered': ({ from, to }) => `The goal was lowered from ${from}% to ${to}% after an exam had been taken.`,
  'exam-overused': ({ attempts }) =>
    `There have been ${attempts} attempts at these rows. Each fits the agent a little more to them, so the score may be too high. End the exam with \`agentspawn examples <name> --reveal\`, and add new rows.`,
  'exam-faults': ({ fault, rows }) =>
    `${count(rows, 'exam row')} ${rows === 1 ? 'counts' : 'count'} as wrong because ${ROW_FAULTS[fault]}.`,
  'exam-skipped-lookup': ({ rows, total }) =>
    `On ${rows} of ${count(total, 'exam row')} the model never looked up past work. They count, since it may skip that in real use too.`,
  'exam-conversations-cut': ({ rows, total }) =>
    `In ${rows} of ${count(total, 'exam row')}, the simulated user had more to say when \`turns\` ran out. Those conversations were graded as they stood.`,
  'exam-no-conversation': () =>
    'The simulated user was done without writing a message in every exam row, so no back-and-forth was tested. Under `## Examples`, give `- user:` something to ask or push back on, or remove it.',
  'exam-silent-user': ({ rows, total }) =>
    `In ${rows} of ${count(total, 'exam row')}, the simulated user was done without writing a message, so no back-and-forth was tested there.`,
  'exam-retried': ({ cause, tries }) =>
    `${count(tries, 'call')} of the exam ended in an error before the row got a reply (${CAUSES[cause]}). The rate counts that reply, and not the error.`,
  'exam-dropped-misses': ({ rows, misses, lift }) =>
    `${count(rows, 'row')} of an earlier attempt were seen or removed since, and it missed ${misses} of them. Leaving them out lifts the rate by about ${count(Math.round(lift * 100), 'point')}.`,
  'exam-rows-added': describeAddedRows,
  'stray-labels': describeStrayLabels,
  'exam-past-rows': ({ rows }) =>
    `The rate counts ${count(rows, 'revealed or removed row')}, with the labels that they had while held out. Any change to the agent starts a rate without them.`,
  'exam-removed': (exam) => `This agent had an exam, which was removed after ${describeHistory(exam)}.`,
  'exam-outdated': ({ rows }) =>
    `The rate counts ${count(rows, 'earlier row')} that today's checks cannot grade, since the reply is on another machine or the row lacks a column. So the other rows must also meet the goal by themselves.`,
  'exam-weak-spots': describeWeakSpots,
  'exam-older-votes': () => OLDER_VOTES,
  'exam-look-alikes': describeSplitFlaws,
  'exam-unproved': ({ rows }) =>
    `The exam leaves out ${count(rows, 'row')} whose \`run\` checks pass before any work, or do not pass with the solution. That was found twice, whatever the agent did. A change to the checks, \`setup:\` or \`command-timeout:\` tries them again.`,
  'exam-idle-rows': ({ rows }) =>
    `In ${count(rows, 'exam row')} the \`run\` checks already succeed on the starting files, and no other check looks at the work.`,
  'exam-edited-tests': ({ rows }) =>
    `In ${count(rows, 'right exam row')} the agent changed a file that a \`run\` check runs, so the rate may be too high. ${HIDE_TESTS}`,
  'exam-supplied-files': ({ rows }) =>
    `In ${count(rows, 'right exam row')} the checks got configuration or a script from the real fix, such as its package.json, so the agent was not tested on that part.`,
  'exam-seen': ({ rows, areCommits }) =>
    `${count(rows, 'held-out row')} no longer ${rows === 1 ? 'counts' : 'count'}: ${areCommits ? "the commit's message, fix or tests" : 'the input'} appeared in the agent's files, in a conversation that worked on it, among the practice rows, or in a report of a broken gate.`,
  'exam-predated': ({ rows }) =>
    `The exam leaves out ${count(rows, 'held-out commit')} from before the imported file's last change, since its author may have known the fixes.`,
  'exam-gate-unjudged': ({ gate }) =>
    `The \`judge:\` of gate ${gate} is checked on the suite's cases and not on the exam's rows, since the Examples section calls no judge.`,

  shard: ({ index, count: shards }) =>
    `This was shard ${index} of ${shards}. Copy the .agentspawn/ folders of all the shards over one another, then validate once more for the verdict. Shards on different machines need the same AGENTSPAWN_KEY.`,
  flaky: ({ cases }) => `Flaky cases, which both passed and failed: ${list(cases)}.`,
  'conversations-cut': ({ cases }) =>
    `The simulated user had more to say in ${list(cases)} when \`turns\` ran out, so the checks saw an unfinished conversation. Read it, and raise \`turns\` unless the agent went round in circles.`,
  'silent-user': ({ cases }) =>
    `The simulated user was done without writing a message in ${list(cases)}, so no back-and-forth was tested. Give it something to ask or push back on.`,
  overruled: ({ case: id, check, gate, passed, reason }) =>
    `The user overruled the judge in case ${id}, and ${passed ? 'passed' : 'failed'} ${gate ? `gate ${gate}, ` : ''}${quote(check, 100)}${reason ? `. Reason: ${quote(reason, 200)}` : ''}.`,
  'overruled-without-reason': ({ agent, cases }) =>
    `The user marked a reply good that the judge failed, in: ${list(cases)}. The failure stands until the mark has a note with the reason: \`agentspawn review ${agent} --suite\`.`,
  'judge-examples': ({ examples }) =>
    `The judge learned from ${count(examples, 'mark')} on practice rows. Only marks on exam rows show how good a judge it is.`,
  'dropped-failures': ({ cases }) =>
    `This same agent failed ${list(cases)} before the suite was changed, and that no longer counts. Unless the suite was wrong, fix the agent.`,
  'denied-calls': describeDeniedCalls,
  'unanswered-calls': ({ calls }) =>
    `A mock had no reply, so the agent got an error: ${listInCases(calls)}. Add one under evals/mocks/.`,
  'rejected-calls': ({ calls }) =>
    `A server rejected a call's arguments, so the call did nothing: ${listInCases(calls)}. Tell the agent what the tool requires.`,
  'unmatched-glob': ({ check, gate, case: id }) =>
    `In ${gate ? `gate ${gate}` : `case ${id}`}, ${check} matched no file in any trial, so it checked nothing. Compare its path with what the agent wrote.`,
  'edited-tests': ({ files }) =>
    `The agent changed files that a \`run\` check runs, so its pass may mean nothing: ${listInCases(files)}. ${HIDE_TESTS}`,
  'supplied-files': ({ files }) =>
    `The checks got these files from the \`solution\`, so the agent was not tested on that part of the fix: ${listInCases(files)}.`,
  'idle-commands': ({ cases }) =>
    `The \`run\` checks already succeed on the starting files, so they only guard against breakage, in: ${list(cases)}.`,
  'idle-cases': ({ cases }) =>
    `An agent that only says it is done would pass, since the \`run\` checks already succeed on the starting files, in: ${list(cases)}. The suite was approved before this rule existed, so they have no result only from the next /build.`,
  'near-misses': ({ checks }) =>
    `These checks passed, but only on a detail such as letter case, quotes or a space: ${listInCases(checks)}. Read the transcript. To forbid text in any letter case, write \`reply does not match\` with \`(?i)\`.`,
  'shallow-globs': ({ missed }) =>
    `A check did not look in subfolders: ${list(missed.map(({ glob, path }) => `\`${glob}\` missed ${path}`))}. To include them, start its path with \`**/\`.`,
  'unfinished-tries': ({ cases }) =>
    `${count(cases.length, 'other attempt')} ran out of time or budget, in: ${list(cases)}.`,
  'unfinished-changes': ({ files }) =>
    `An error cut off an attempt after it had changed files, which no check has looked at: ${listInCases(files)}.`,
  'other-settings': ({ settings }) =>
    `Earlier trials ran on ${list(settings.map(describeSetting))}. The model or endpoint has changed since, so their passes no longer count. Their failures do, until the agent changes.`,
  'outdated-trials': ({ reasons }) => `Some stored trials are run again, because ${list(reasons)}.`,
  'judged-on-part': ({ cases }) =>
    `An earlier agentspawn missed some calls, such as those that Codex refused, so the judge was not shown them in: ${list(cases)}. If a statement there is about what the agent tried, run again with --fresh.`,
  'remote-trials': ({ cases }) =>
    `These cases count trials from evidence.json, whose transcripts are on another machine: ${list(cases)}.`,
  'baseline-losses': ({ cases }) => `The baseline did better on: ${list(cases)}.`,
  'baseline-level': ({ noun, isPlain }) =>
    `The ${noun} does not clearly beat the baseline on the suite, ${nameEnough(isPlain)}.`,
  'skipped-lookup': ({ trials, total }) =>
    `In ${trials} of ${count(total, 'trial')} the model never looked up past work. They count, since it may skip that in real use too.`,
  'not-chosen': ({ cases }) =>
    `The skill was not chosen in: ${list(cases)}. The model passed those by itself, so they say nothing of the skill.`,
  'wrong-trigger': ({ noun, prompt, should }) =>
    `Trigger: the ${noun} ${should ? 'was not' : 'was wrongly'} picked for "${prompt}".`,
  'lint-doubts': ({ rules }) => `This result may be too good, since \`agentspawn lint\` warns of: ${list(rules)}.`,
  'ref-behind': (drift) => describeDrift(drift.agent, drift),
  'custom-endpoint': () => "Trials ran against a custom endpoint, not the vendor's default one.",
  'other-model': ({ model, recorded }) =>
    recorded
      ? describeOtherModel(model)
      : `This run on ${model} is a comparison: the agent's own verdict is unchanged.`,
  'forced-model': ({ model = 'the model that it forces' }) =>
    `You have CLAUDE_CODE_SUBAGENT_MODEL_FORCE set, so the trials run on ${model}, as the installed agent will for you. For others it may run on another model.`,
  'untested-cli': ({ message }) => message,
  unenforced: ({ message }) => message,
  stale: () => 'Files changed during the run, so this verdict is already stale. Run it again.',

  'edit-other-file': ({ file }) => `It edits ${clip(file, 80)}, which is not one of the agent's prose files.`,
  'edit-judge-source': ({ file }) => `It edits ${clip(file, 80)}, which the judge reads, so that must stay as it is.`,
  'edit-does-not-apply': ({ file, old, times }) =>
    `It does not apply: ${quote(old, 80)} occurs ${times} times in ${file}, and must occur once.`,
  'edit-empty': () => 'It changes nothing.',
  'edit-pastes-rows': () => 'It pastes rows into the prompt, which would pass them and teach nothing.',
  'edit-not-prose': () =>
    'It edits more than prose: front matter, tools, hooks, commands and the model must stay as they are.',
  'edit-fails-lint': ({ message }) => `It fails lint: ${message}`,
  'edit-breaks-gate': ({ gate }) => `It breaks the gate ${gate}.`,
  'edit-breaks-cases': ({ cases }) =>
    `It breaks the suite's ${cases.length > 1 ? 'cases' : 'case'} ${clip(cases.join(', '), 200)}.`,
  'edit-breaks-trigger': ({ prompt, should }) =>
    `It breaks the trigger "${should ? 'should' : 'should not'}: ${clip(prompt, 200)}".`,
  'edit-no-better-at-first': ({ total }) => `It did no better on the ${total} rows that it was first tried on.`,
  'edit-no-clear-gain': ({ fixed, broken, total }) =>
    `${fixed > broken ? 'The gain could be chance' : 'It did no better'}: it fixed ${fixed} and broke ${broken} of the ${count(total, 'row')} that the proposer never sees.`,
};

export function explainFinding({ code, params }: Finding): string {
  return (SENTENCES[code] as (params: Finding['params']) => string)(params);
}
