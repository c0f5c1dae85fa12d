import { decideCheck } from '../checks/decide.ts';
import { createPathMatcher, isGlob } from '../checks/paths.ts';
import { IDLE_TURN, type TurnState } from '../checks/turn-state.ts';
import type { Check } from '../formats/checks.ts';
import { error, type FileFinding, warning } from '../formats/finding.ts';
import type { Suite } from '../formats/suite.ts';
import { splitToolRule } from '../formats/tool-rules.ts';
import type { IdleGrader } from './starting-files.ts';

/** The least that an agent must do to pass a check, and the kinds of check that doing more cannot satisfy again. */
interface Demand {
  state: Partial<TurnState>;
  breaks: RegExp;
}

function findDemand(check: Check, needsChange: (check: Check) => boolean): Demand | undefined {
  const [first = '', second = ''] = check.args;
  switch (check.kind) {
    case 'reply-is':
      return { state: { reply: first }, breaks: /^reply-(is|contains|lacks)/ };
    case 'reply-contains':
      return { state: { reply: first }, breaks: /^reply-lacks/ };
    case 'tool-called':
    case 'tool-called-with':
    case 'tool-called-before': {
      const { name, scope = '' } = splitToolRule(first);
      const input = check.kind === 'tool-called-with' ? [second] : [];
      const state = { calls: [{ name, input: scope ? { command: scope, ...input } : input, denied: false }] };
      return { state, breaks: /^tool-(not-called|called-at-most)/ };
    }
    case 'file-exists':
    case 'file-contains':
    case 'file-matches': {
      if (isGlob(first)) return undefined;
      const isSurelyFile = /\w\.\w+$/.test(first);
      const changed = isSurelyFile && needsChange(check) ? [first] : [];
      const read = (): string => (check.kind === 'file-contains' ? second : '');
      return { state: { files: [first], changed, read }, breaks: /^(file-(absent|lacks)|files-unchanged)/ };
    }
  }
}

/** Each `except` forbids all other files, so two of them that name different files allow neither. */
function excludeEachOther(check: Check, other: Check): boolean {
  if (check.kind !== 'files-unchanged-except' || other.kind !== check.kind) return false;
  const [mine = '', theirs = ''] = [check.args[0], other.args[0]];
  return !createPathMatcher(mine)(theirs) && !createPathMatcher(theirs)(mine);
}

function reverseEachOther(check: Check, other: Check): boolean {
  const [first, second] = check.args;
  const areOrders = check.kind === 'tool-called-before' && other.kind === check.kind;
  return areOrders && first !== second && first === other.args[1] && second === other.args[0];
}

/** Checks that no agent can pass together: within a turn, among the gates, or between a turn and a gate. */
export function lintContradictions(suite: Suite, passesIdle: IdleGrader): FileFinding[] {
  const gates = suite.gates.flatMap((gate) => gate.checks);
  const findings = new Map<number, FileFinding>();
  const add = (report: typeof error, check: Check, other: Check, fix: string): void => {
    const message = `"${check.text}" cannot be met along with "${other.text}" on line ${other.line}. ${fix}`;
    findings.set(check.line, report({ file: suite.file, line: check.line }, 'contradiction', message));
  };
  const compare = (checks: Check[], shared: Check[], needsChange: (check: Check) => boolean): void => {
    const all = [...shared, ...checks];
    const limitsChanges = all.some(({ kind }) => kind.startsWith('files-'));
    for (const [index, check] of all.entries()) {
      const isOwn = index >= shared.length;
      const demand = findDemand(check, (demanding) => limitsChanges && needsChange(demanding));
      const broken = (isOwn ? all : checks).find(
        (other) => demand?.breaks.test(other.kind) && !decideCheck(other, { ...IDLE_TURN, ...demand.state }).passed,
      );
      if (broken) add(warning, isOwn ? check : broken, isOwn ? broken : check, 'Change or remove one.');
      const reversed = isOwn && all.slice(0, index).find((other) => reverseEachOther(check, other));
      if (reversed) add(warning, check, reversed, 'Each is about the first call, so keep one.');
      const earlier = isOwn && checks.find((other) => other.line < check.line && excludeEachOther(check, other));
      if (earlier)
        add(error, check, earlier, `To allow both, write one check with \`{${earlier.args[0]},${check.args[0]}}\`.`);
    }
  };
  compare(gates, [], () => false);
  for (const { turns, files } of suite.cases) {
    // After the first turn, a file may be there from an earlier one.
    for (const [index, { checks }] of turns.entries()) {
      compare(checks, gates, (check) => index === 0 && !passesIdle(check, files));
    }
  }
  return [...findings.values()];
}
