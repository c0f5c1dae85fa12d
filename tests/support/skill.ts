// The greeter as a skill.
import { briefOf, definitionOf, suiteOf, UNSCORED } from './greeter.ts';

export const TRIGGERS = '## Triggers\n\n- should: Greet my aunt.\n- should not: Count the spoons.\n';
export const LOAD = { name: 'Skill', input: { skill: 'greeter' } };

/** Options for `putGreeter` and `openLab`. */
export function skillOf({ brief = {}, keys = {}, more = '', files = {} } = {}) {
  return {
    source: false,
    files: {
      'design-brief.md': briefOf('greeter', { kind: 'skill', ...brief }),
      'evals/test-cases.md': suiteOf({ ...UNSCORED, more }),
      'SKILL.md': definitionOf('greeter', keys),
      'references/words.md': 'Say ahoy.',
      ...files,
    },
  };
}
