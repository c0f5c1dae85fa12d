// A rule that is newer than an approval must not break the work that the user approved.
import type { Design } from '../agent/load.ts';
import { listSuiteChanges } from '../agent/parts.ts';
import { type FileFinding, isError, type Loaded, warning } from '../formats/finding.ts';
import type { Agent } from '../workspace/agent.ts';
import { readApproval } from '../workspace/evidence.ts';

/** An approval that records no version was made under this one. */
const FIRST_VERSION = 1;

/** The version of the rules that added each error. The errors that a release adds all get the next number. */
const ADDED_IN: Record<string, number> = {
  'answers-in-history': 2,
  'answers-in-reach': 2,
  'contains-value': 5,
  'fence-option': 4,
  'field-as-comment': 5,
  'idle-commands': 4,
  'label-given': 2,
  'label-unchecked': 2,
  'label-unnamed': 2,
  'large-page': 2,
  'mock-name': 3,
  'mock-schema': 3,
  'mock-unreachable': 3,
  'one-label': 2,
  'setting-as-comment': 4,
  'wrong-label-passes': 2,
  'unknown-scope': 3,
  'unlisted-use': 6,
  'unreadable-doc': 5,
};

/** What a new approval records. */
export const RULES_VERSION = Math.max(...Object.values(ADDED_IN));

const findVersion = ({ rule }: FileFinding): number => ADDED_IN[rule] ?? FIRST_VERSION;

/** Whether this is a warning only because the approval is older than its rule. */
export function isExcused(finding: FileFinding): boolean {
  return !isError(finding) && findVersion(finding) > FIRST_VERSION;
}

/** The rules under which the design was approved, while that approval stands and all that it covers is unchanged. */
function readApprovedRules(agent: Agent, design: Design): number | undefined {
  const approved = readApproval(agent);
  if (approved.state !== 'approved' || listSuiteChanges(agent, approved.approval, design).length > 0) return undefined;
  return approved.approval.rules ?? FIRST_VERSION;
}

/** For a rule that only a run can check. */
export function isApprovedBefore(rule: string, agent: Agent, design: Design): boolean {
  return (readApprovedRules(agent, design) ?? RULES_VERSION) < (ADDED_IN[rule] ?? FIRST_VERSION);
}

/** Turns the errors of newer rules into warnings. */
export function excuseNewerRules<T extends Design>(agent: Agent, { value, findings }: Loaded<T>): Loaded<T> {
  const isNewerThan = (version: number, finding: FileFinding): boolean =>
    isError(finding) && findVersion(finding) > version;
  if (!value || !findings.some((finding) => isNewerThan(FIRST_VERSION, finding))) return { value, findings };
  const rules = readApprovedRules(agent, value);
  if (rules === undefined) return { value, findings };
  const note = 'The suite was approved before this rule existed, so it is an error only from the next /build.';
  return {
    value,
    findings: findings.map((finding) =>
      isNewerThan(rules, finding) ? warning(finding, finding.rule, `${finding.message} ${note}`) : finding,
    ),
  };
}
