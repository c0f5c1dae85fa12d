// All that differs between the three things that agentspawn builds. Other code reads a column, and never the target.
import { HOSTS, type Host } from './hosts.ts';

export type Kind = 'agent' | 'skill';

export interface Form {
  noun: Kind;
  /** The source's main file. */
  definition: string;
  /** The folders of the source. Absent: whatever lies beside the definition, but for agentspawn's own files. */
  folders?: string[];
  /** The whole source, for a message. */
  sourceWording: string;
  /** It answers in a conversation of its own, which a parent starts. */
  isSubagent: boolean;
  /** It is installed in its own folder, whose settings hold it. */
  ownsFolder: boolean;
  /** A trial is an ordinary conversation, which has to choose it. So it cannot be started by `run` either. */
  joinsConversation: boolean;
  /** The hosts on which `## Triggers` are tried. */
  triggerHosts: readonly Host[];
  /** The most lines of its instructions. Absent: the tier decides. */
  maxLines?: number;
  /** The keys of its front matter that `tune` may edit. */
  tunableKeys: string[];
}

const AGENT = {
  noun: 'agent',
  definition: 'agent.md',
  folders: ['skills', 'docs', 'scripts'],
  sourceWording: 'agent.md, skills, docs and scripts',
  joinsConversation: false,
  tunableKeys: [],
} satisfies Partial<Form>;

export const FORMS: Record<'subagent' | 'standalone' | 'skill', Form> = {
  subagent: { ...AGENT, isSubagent: true, ownsFolder: false, triggerHosts: ['claude'] },
  standalone: { ...AGENT, isSubagent: false, ownsFolder: true, triggerHosts: [] },
  skill: {
    noun: 'skill',
    definition: 'SKILL.md',
    sourceWording: 'SKILL.md and the files that it uses',
    isSubagent: false,
    ownsFolder: false,
    joinsConversation: true,
    triggerHosts: HOSTS,
    maxLines: 500,
    tunableKeys: ['description'],
  },
};

export function findForm({ kind, target }: { kind?: Kind; target?: string }): Form {
  if (kind === 'skill') return FORMS.skill;
  return target === 'standalone' ? FORMS.standalone : FORMS.subagent;
}

/** Finds a word in a brief's front matter with no YAML parser, which the hooks lack. */
function scanValue(brief: string, key: string): string | undefined {
  const [, frontMatter = ''] = brief.split(/^---[ \t]*$/m, 2);
  return new RegExp(`^["']?${key}["']?[ \\t]*:[ \\t]*["']?(\\w+)`, 'im').exec(frontMatter)?.[1]?.toLowerCase();
}

/** Lint refuses a brief that this misreads. */
export function scanKind(brief: string): Kind {
  return scanValue(brief, 'kind') === 'skill' ? 'skill' : 'agent';
}

/** Lint refuses a brief that this misreads. */
export function scanLookup(brief: string): boolean {
  return scanValue(brief, 'lookup') !== undefined;
}

export function scanForm(brief: string): Form {
  return findForm({ kind: scanKind(brief), target: scanValue(brief, 'target') });
}
