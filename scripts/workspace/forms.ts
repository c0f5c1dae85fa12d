// All that differs between the things that agentspawn builds. Other code reads a column, and never the target.
import { HOSTS, type Host } from './hosts.ts';

export const KINDS = ['agent', 'skill', 'instructions'] as const;

export type Kind = (typeof KINDS)[number];

export interface Form {
  kind: Kind;
  /** What a message calls it. */
  noun: string;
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
  /** A trial is an ordinary conversation, and the baseline is the same without it. So `run` cannot start it. */
  joinsConversation: boolean;
  /** The conversation has to choose it. */
  isChosen: boolean;
  /** It is plain Markdown that takes the place of the project's CLAUDE.md, or of another host's file for that. */
  isHostFile: boolean;
  /** The template of what its README says about using it. */
  usage: string;
  /** The hosts on which `## Triggers` are tried. */
  triggerHosts: readonly Host[];
  /** The most lines of its instructions. Absent: the tier decides. */
  maxLines?: number;
  /** The keys of its front matter that `tune` may edit. */
  tunableKeys: string[];
}

const AGENT = {
  kind: 'agent',
  noun: 'agent',
  definition: 'agent.md',
  folders: ['skills', 'docs', 'scripts'],
  sourceWording: 'agent.md, skills, docs and scripts',
  joinsConversation: false,
  isChosen: false,
  isHostFile: false,
  usage: 'usage.md',
  tunableKeys: [],
} satisfies Partial<Form>;

export const FORMS: Record<'subagent' | 'standalone' | 'skill' | 'instructions', Form> = {
  subagent: { ...AGENT, isSubagent: true, ownsFolder: false, triggerHosts: ['claude'] },
  standalone: { ...AGENT, isSubagent: false, ownsFolder: true, triggerHosts: [] },
  skill: {
    kind: 'skill',
    noun: 'skill',
    definition: 'SKILL.md',
    sourceWording: 'SKILL.md and the files that it uses',
    isSubagent: false,
    ownsFolder: false,
    joinsConversation: true,
    isChosen: true,
    isHostFile: false,
    usage: 'skill/usage.md',
    triggerHosts: HOSTS,
    maxLines: 500,
    tunableKeys: ['description'],
  },
  instructions: {
    kind: 'instructions',
    noun: 'instruction file',
    definition: 'instructions.md',
    folders: [],
    sourceWording: 'instructions.md',
    isSubagent: false,
    ownsFolder: false,
    joinsConversation: true,
    isChosen: false,
    isHostFile: true,
    usage: 'instructions/usage.md',
    triggerHosts: [],
    maxLines: 2000,
    tunableKeys: [],
  },
};

/** In the order in which they tell a source's form: a skill may have files of the other names too. */
export const SOURCE_FORMS: Form[] = [FORMS.skill, FORMS.subagent, FORMS.instructions];

export function findForm({ kind, target }: { kind?: Kind; target?: string }): Form {
  if (kind && kind !== 'agent') return FORMS[kind];
  return target === 'standalone' ? FORMS.standalone : FORMS.subagent;
}

/** Finds a word in a brief's front matter with no YAML parser, which the hooks lack. */
function scanValue(brief: string, key: string): string | undefined {
  const [, frontMatter = ''] = brief.split(/^---[ \t]*$/m, 2);
  return new RegExp(`^["']?${key}["']?[ \\t]*:[ \\t]*["']?(\\w+)`, 'im').exec(frontMatter)?.[1]?.toLowerCase();
}

/** Lint refuses a brief that this misreads. */
export function scanKind(brief: string): Kind {
  const written = scanValue(brief, 'kind');
  return KINDS.find((kind) => kind === written) ?? 'agent';
}

/** Lint refuses a brief that this misreads. */
export function scanLookup(brief: string): boolean {
  return scanValue(brief, 'lookup') !== undefined;
}

export function scanForm(brief: string): Form {
  return findForm({ kind: scanKind(brief), target: scanValue(brief, 'target') });
}
