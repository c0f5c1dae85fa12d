// Before set-up 2, a standalone agent's settings could hide its CLAUDE.md, in trials and once installed.
import { join } from 'node:path';
import { toList } from '../formats/tools.ts';
import type { Blueprint } from '../render/blueprint.ts';
import { mayHideInstructions } from '../render/read-rules.ts';
import { listDeniedRules } from '../render/standalone.ts';
import type { Agent } from '../workspace/agent.ts';
import type { VerdictRecord } from '../workspace/evidence.ts';
import { findForm } from '../workspace/forms.ts';
import { readObject } from '../workspace/records.ts';

export function wasTestedWithoutInstructions(blueprint: Blueprint, { environment }: VerdictRecord): boolean {
  if (environment.setup || environment.backend !== 'claude' || !findForm(blueprint.brief).ownsFolder) return false;
  return listDeniedRules(blueprint).some(mayHideInstructions);
}

export function isInstalledWithoutInstructions(agent: Agent, installed: Map<string, string>): boolean {
  const file = join(agent.dir, '.claude/settings.json');
  if (!installed.has(file)) return false;
  return toList(Object(readObject(file).permissions).deny)?.some(mayHideInstructions) ?? false;
}
