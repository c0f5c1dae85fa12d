// Whether a conversation chose the skill that is under test.
import type { ToolCall } from '../../backends/backend.ts';
import type { Host } from '../../workspace/hosts.ts';
import type { Grade, Services, Trial, TrialContext, Variant } from '../types.ts';

/** The id and the text of the check that every trial of a skill has. */
export const CHOSEN = 'chosen';
export const CHOSEN_TEXT = 'the skill is chosen';

type Call = Pick<ToolCall, 'name' | 'input'>;

/** The tool that loads a skill on each host, and the field of its input that names the skill or its file. */
const LOADERS: Record<Host, { tool: string; field: string }> = {
  claude: { tool: 'Skill', field: 'skill' },
  gemini: { tool: 'Skill', field: 'name' },
  codex: { tool: 'Bash', field: 'command' },
  cursor: { tool: 'Read', field: 'file_path' },
};

export function loadsSkill({ name, input }: Call, { skill, backend }: Variant): boolean {
  const { tool, field } = LOADERS[backend];
  if (!skill || name !== tool) return false;
  const named = String(Object(input)[field]).trim();
  if (tool === 'Skill') return named.replace(/^\//, '') === skill;
  return new RegExp(String.raw`skills/${skill}(?![\w-]).*SKILL\.md`, 's').test(named);
}

/** Codex loads a skill with no call when the prompt names it as `$name`. */
function isNamed(prompt: string, { skill, backend }: Variant): boolean {
  return backend === 'codex' && new RegExp(String.raw`\$${skill}(?![\w-])`).test(prompt);
}

export function triesSkill({ turns }: Trial, variant: Variant, counts = (_: ToolCall): boolean => true): boolean {
  return turns.some(
    ({ prompt, calls }) => isNamed(prompt, variant) || calls.some((call) => loadsSkill(call, variant) && counts(call)),
  );
}

/** A call that was denied loaded nothing, and neither did a command that failed or only listed the file. */
function hasLoaded({ name, denied, output }: ToolCall): boolean {
  return !denied && (name === 'Skill' || output.includes('description'));
}

export function gradeChoice(context: TrialContext, { executor }: Pick<Services, 'executor'>): Grade[] {
  const { variant, testCase, trial, grades } = context;
  const isDue = variant.skill && testCase.kind !== 'trigger' && trial.status === 'completed';
  if (!isDue || grades.some(({ check }) => check === CHOSEN)) return [];
  const grade = { trial: trial.id, check: CHOSEN };
  if (!executor.observes(variant.backend, LOADERS[variant.backend].tool))
    return [{ ...grade, status: 'open', reason: `${variant.backend} does not report whether it loaded a skill.` }];
  return triesSkill(trial, variant, hasLoaded)
    ? [{ ...grade, status: 'passed' }]
    : [{ ...grade, status: 'failed', reason: 'The model answered without loading the skill.' }];
}
