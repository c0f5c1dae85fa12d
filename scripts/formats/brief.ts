import { join } from 'node:path';
import { type Agent, BRIEF } from '../workspace/agent.ts';
import { findForm, KINDS, type Kind, scanKind, scanLookup } from '../workspace/forms.ts';
import type { Host } from '../workspace/hosts.ts';
import { scanUses } from '../workspace/uses.ts';
import { readDocument } from './document.ts';
import { error, type FileFinding, isError, type Loaded, type Place, warning } from './finding.ts';
import { type FrontMatter, parseFrontMatter } from './front-matter.ts';
import { checkSchema } from './schema.ts';
import schema from './schemas/brief.json';
import { TIERS, type Tier } from './tiers.ts';

export type Target = 'standalone' | 'project' | 'user' | 'plugin';

export interface FailureMode {
  id: string;
  what: string;
  cost: string;
  prevented_by: string[];
  checked_by: string[];
  residual?: string;
}

export interface Brief {
  name: string;
  /** Absent for an agent. */
  kind?: Kind;
  summary: string;
  type: string;
  tier: Tier;
  target: Target;
  projects: string[];
  /** The plugin's folder. Present exactly with `target: plugin`. */
  plugin?: string;
  tools: string[];
  skills: string[];
  /** The agents and skills of the workspace that it calls. */
  uses?: string[];
  model: string;
  hosts: Host[];
  failures: FailureMode[];
  /** The share of unseen rows that the agent must get right, in percent. */
  goal?: number;
  /** How many of the exam's replies the user must mark before there is a verdict. */
  review?: number;
  /** How many similar practice rows the agent is shown with each task. */
  lookup?: number;
  /** The place of an instruction file, where its host has more than one. */
  file?: string;
  /** The commit that last changed an imported instruction file, or `uncommitted`. */
  'as-of'?: string;
}

/** One entry of `prevented_by` or `checked_by`. */
export interface Reference {
  kind: string;
  target: string;
  place: Place;
}

/** The tier and references are read even from an invalid brief, so that the suite's errors come in the same pass. */
export interface LoadedBrief extends Loaded<Brief> {
  tier?: Tier;
  references: Reference[];
  matter?: FrontMatter;
}

const REFERENCE_FORMS = {
  prevented_by: {
    pattern: /^(tools|(rule|template|knowledge|script|hook|gate):\s*\S.*)$/i,
    fix: 'rule:agent.md#heading, template:skills/x/SKILL.md, knowledge:docs/x.md, script:scripts/x, hook:scripts/x, gate:<id> or tools',
  },
  checked_by: { pattern: /^(gate|case):\s*\S+$/i, fix: 'gate:<id> or case:<id>' },
};

export function splitReference(text: string): { kind: string; target: string } {
  const [kind = '', ...rest] = text.split(':');
  return { kind: kind.toLowerCase(), target: rest.join(':').trim() };
}

const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function readFailures(matter: FrontMatter, failures: unknown): { references: Reference[]; findings: FileFinding[] } {
  const references: Reference[] = [];
  const findings: FileFinding[] = [];
  const ids = new Set<unknown>();
  for (const [index, failure] of (asList(failures) as (Record<string, unknown> | null)[]).entries()) {
    if (failure?.id && ids.has(failure.id)) {
      const place = matter.placeOf('failures', index, 'id');
      findings.push(error(place, 'duplicate-id', `Two failures have the id "${failure.id}". Rename one.`));
    }
    ids.add(failure?.id);
    for (const [key, { pattern, fix }] of Object.entries(REFERENCE_FORMS)) {
      for (const [position, text] of asList(failure?.[key]).entries()) {
        if (typeof text !== 'string') continue;
        const place = matter.placeOf('failures', index, key, position);
        if (pattern.test(text)) references.push({ ...splitReference(text), place });
        else findings.push(error(place, 'reference', `"${text}" is not a form that ${key} takes. Write ${fix}.`));
      }
    }
  }
  return { references, findings };
}

function checkPlacement(matter: FrontMatter, data: Record<string, unknown>, folder: string): FileFinding[] {
  const findings: FileFinding[] = [];
  if (typeof data.name === 'string' && data.name !== folder) {
    const message = `The name "${data.name}" is not the folder's. Write \`name: ${folder}\`, or rename the folder.`;
    findings.push(error(matter.placeOf('name'), 'name', message));
  }
  const hasProjects = asList(data.projects).length > 0;
  if (data.target === 'project' && !hasProjects) {
    const message = 'A project agent needs somewhere to go. Add `projects: [<folder>]`.';
    findings.push(error(matter.placeOf('target'), 'projects', message));
  }
  if (data.target !== 'project' && hasProjects) {
    const message = '`projects` counts only with `target: project`. Remove it, or change the target.';
    findings.push(warning(matter.placeOf('projects'), 'projects', message));
  }
  return findings;
}

function checkKind(matter: FrontMatter, data: Record<string, unknown>, text: string): FileFinding[] {
  const kind = KINDS.find((known) => known === data.kind) ?? 'agent';
  const { noun, isChosen, isHostFile, joinsConversation } = findForm({ kind });
  const hasCursor = asList(data.hosts).includes('cursor');
  const faults: [boolean, string, string][] = [
    [
      kind !== scanKind(text),
      'kind',
      `The hooks would misread the kind. Write \`kind: ${kind}\` on one line, with no indent.`,
    ],
    [
      (data.lookup !== undefined) !== scanLookup(text),
      'lookup',
      'The hooks would misread `lookup`. Write it as `lookup: 8`, on one line with no indent.',
    ],
    [
      asList(data.uses).join() !== scanUses(text).join(),
      'uses',
      'The hooks would misread `uses`. Write it as `uses: [labeler]`, on one line with no indent.',
    ],
    [
      asList(data.uses).length > 0 && asList(data.hosts).some((host) => host !== 'claude'),
      'uses',
      'Only on claude can a trial call another agent. Write `hosts: [claude]`, or remove `uses`.',
    ],
    [
      isChosen && data.target === 'standalone',
      'target',
      'A skill joins a conversation, so it cannot be standalone. Choose project, user or plugin.',
    ],
    [
      joinsConversation && asList(data.skills).length > 0,
      'skills',
      `This ${noun} can have no skills of its own. Remove \`skills\`.`,
    ],
    [
      isHostFile && data.target !== 'project',
      'target',
      'An instruction file belongs to a project. Write `target: project`.',
    ],
    [
      isHostFile && data.lookup !== undefined,
      'lookup',
      'An instruction file is only text, so it cannot look up past work. Remove `lookup`.',
    ],
    [
      data.target === 'plugin' && data.plugin === undefined,
      'target',
      'A plugin needs a folder. Add `plugin: <folder>`, such as `plugin: ../acme`.',
    ],
    [
      data.target !== 'plugin' && data.plugin !== undefined,
      'plugin',
      '`plugin` is only for `target: plugin`. Remove it, or change the target.',
    ],
    [
      data.target === 'plugin' && asList(data.hosts).some((host) => host !== 'claude'),
      'hosts',
      'Only Claude Code loads this plugin. Write `hosts: [claude]`, or change the target.',
    ],
    [isHostFile && hasCursor, 'hosts', 'An instruction file can be tested on claude, codex and gemini. Remove cursor.'],
    ...['file', 'as-of'].map((key): [boolean, string, string] => [
      !isHostFile && key in data,
      key,
      `\`${key}\` is only for \`kind: instructions\`. Remove it.`,
    ]),
    [
      isChosen && hasCursor,
      'hosts',
      'Cursor does not report whether it loaded a skill, so no trial could pass. Remove cursor.',
    ],
    [
      Boolean(data.lookup) && hasCursor,
      'hosts',
      'An agent that is installed for Cursor cannot look up past work. Remove cursor, or `lookup`.',
    ],
  ];
  return faults.flatMap(([applies, key, message]) => (applies ? [error(matter.placeOf(key), key, message)] : []));
}

/** `85` or `85%`. A bare number of 1 or less was surely meant as a fraction. */
function readGoal(matter: FrontMatter, written: unknown): Loaded<number> {
  if (typeof written !== 'string' && typeof written !== 'number') return { findings: [] };
  const [, digits, sign] = /^(\d*\.?\d+)\s*(%)?$/.exec(String(written).trim()) ?? [];
  const value = Number(digits);
  const isFraction = !sign && value > 0 && value <= 1;
  if (!isFraction && value > 0 && value <= 100) return { value, findings: [] };
  const message = isFraction
    ? `The goal is in percent. Write \`goal: ${Number((value * 100).toFixed(4))}\`.`
    : 'The goal is a percentage above 0 and up to 100. Write one such as `goal: 85`.';
  return { findings: [error(matter.placeOf('goal'), 'goal', message)] };
}

export function parseBrief(file: string, text: string, folder: string): LoadedBrief {
  const { value: matter, findings } = parseFrontMatter(file, text, { ours: true });
  if (!matter) return { findings, references: [] };
  const { data, findings: faults } = checkSchema(schema, matter);
  const failures = readFailures(matter, data.failures);
  const goal = readGoal(matter, data.goal);
  findings.push(...faults, ...failures.findings, ...goal.findings, ...checkPlacement(matter, data, folder));
  findings.push(...checkKind(matter, data, text));
  const brief = { projects: [], skills: [], model: 'inherit', hosts: ['claude'], ...data } as unknown as Brief;
  if (goal.value) brief.goal = goal.value;
  return {
    value: findings.some(isError) ? undefined : brief,
    findings,
    tier: Object.hasOwn(TIERS, String(data.tier)) ? brief.tier : undefined,
    references: failures.references,
    matter,
  };
}

export function readBrief(agent: Agent): LoadedBrief {
  const file = join(agent.dir, BRIEF);
  const { value: text, findings } = readDocument(file, `Run \`agentspawn new ${agent.name}\` to scaffold it.`);
  return text === undefined ? { findings, references: [] } : parseBrief(file, text, agent.name);
}
