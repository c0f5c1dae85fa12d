// Whether a conversation chose the skill that is under test.

import type { ToolCall } from '../../backends/backend.ts';
import type { Host } from '../../workspace/hosts.ts';
import { unqualifyName } from '../../workspace/plugin.ts';
import { CHOSEN } from '../policy/trials.ts';
import type { Executor } from '../run/executor.ts';
import type { Grade, Trial, TrialContext, Variant } from '../types.ts';

type Call = Pick<ToolCall, 'name' | 'input'>;

/** The tool that loads a skill on each host, and the field of its input that names the skill or its file. */
const LOADERS: Record<Host, { tool: string; field: string }> = {
  claude: { tool: 'Skill', field: 'skill' },
  gemini: { tool: 'Skill', field: 'name' },
  codex: { tool: 'Bash', field: 'command' },
  cursor: { tool: 'Read', field: 'file_path' },
};

export function loadsSkill({ name, input }: Call, { skill, backend }: Pick<Variant, 'skill' | 'backend'>): boolean {
  const { tool, field } = LOADERS[backend];
  if (!skill || name !== tool) return false;
  const named = String(Object(input)[field]).trim();
  // A plugin's skill also loads by its short name.
  if (tool === 'Skill') return [skill, unqualifyName(skill)].includes(named.replace(/^\//, ''));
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

export function isChoiceDue({ variant, testCase, trial, grades }: TrialContext): boolean {
  const isDue = variant.skill && testCase.kind !== 'trigger' && trial.status === 'completed';
  return Boolean(isDue) && grades.every(({ check }) => check !== CHOSEN);
}

export function gradeChoice(
  { variant, trial }: TrialContext,
  executor: Executor,
): Omit<Grade, 'trial' | 'check' | 'by'> {
  if (!executor.observes(variant.backend, LOADERS[variant.backend].tool))
    return {
      status: 'open',
      error: 'unobserved',
      reason: `${variant.backend} does not report whether it loaded a skill.`,
    };
  return triesSkill(trial, variant, hasLoaded)
    ? { status: 'passed' }
    : { status: 'failed', reason: 'The model answered without loading the skill.' };
}
