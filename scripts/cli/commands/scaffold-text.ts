// The templates of the brief and the suite are an agent's. These fit them to the other kinds.
import { BRIEF, SUITE } from '../../workspace/agent.ts';
import type { Kind } from '../../workspace/forms.ts';

const SKILLS = /^skills: .*\n|^## Skills\n\n.*\n\n/gm;
const PREVENTIONS = /tools, hook:.*#heading/;

function toSkillBrief(text: string): string {
  return text
    .replace(/^# (kind: skill).*/m, '$1')
    .replace('standalone, project', 'project')
    .replace(SKILLS, '')
    .replace(PREVENTIONS, 'script:scripts/x, knowledge:references/x.md or rule:SKILL.md#heading')
    .replace('page of docs/', 'page of references/');
}

function toInstructionsBrief(text: string): string {
  return text
    .replace(/^# kind: .*/m, 'kind: instructions')
    .replace(/^target: .*\n# projects: .*/m, 'target: project\nprojects: ["{{TODO: the top folder of the project}}"]')
    .replace('codex, gemini or cursor', 'codex or gemini')
    .replace(SKILLS, '')
    .replace(/^# lookup: .*\n|^## Knowledge\n\n.*\n\n/gm, '')
    .replace(PREVENTIONS, 'rule:instructions.md#heading or tools');
}

export const FITTINGS: Record<Kind, Record<string, (text: string) => string>> = {
  agent: {},
  skill: { [BRIEF]: toSkillBrief },
  instructions: { [BRIEF]: toInstructionsBrief, [SUITE]: (text) => text.replace(/\n## Triggers\n.*/s, '') },
};
