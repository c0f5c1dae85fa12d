// What `--with` can name. Each gives the agent as it would be loaded, so that it is configured like any other.

import type { LoadedAgent } from '../../agent/load.ts';
import { restoreUsedAgent, type UsedAgent } from '../../agent/used.ts';
import { PRACTICE, replacePractice } from '../../dataset/examples.ts';
import { parseBrief } from '../../formats/brief.ts';
import { requireValid } from '../../formats/finding.ts';
import { hasFrontMatter, parseFrontMatter } from '../../formats/front-matter.ts';
import { listSections, slugify } from '../../formats/markdown.ts';
import { readCommitted, readRevision, resolveCommit } from '../../formats/revision.ts';
import { readSnapshot } from '../../formats/snapshot.ts';
import { findSourceForm, PAGE_LIMIT_BYTES, parseSource, type Source } from '../../formats/source.ts';
import { toList } from '../../formats/tools.ts';
import { type Agent, agentAt, BRIEF, hashIdentity, sourceHash } from '../../workspace/agent.ts';
import { readReceipt, readShipped } from '../../workspace/evidence.ts';
import { Failure } from '../../workspace/failure.ts';
import { readText, statIfPresent, toText } from '../../workspace/files.ts';
import type { Host } from '../../workspace/hosts.ts';
import { resolveHere } from '../../workspace/paths.ts';
import type { Dependencies } from '../dependencies.ts';
import { configureForTrials, createAgentVariant } from '../prepare/variants.ts';
import type { Variant } from '../types.ts';

export const CURRENT = 'current';
export const SHIPPED = 'shipped';
export const TESTED = 'tested';
const LOOKUP = 'lookup';

export interface Version {
  label: string;
  loaded: LoadedAgent;
  model?: string;
  /** The baseline has no source of its own. A revision or a file may hold code that nobody approved. `tested` is never run. */
  origin?: 'baseline' | 'git' | 'file' | 'tested';
}

type Resolver = (loaded: LoadedAgent, argument: string, backend: Host) => Omit<Version, 'label'>;

/** The prompt, then the skills and pages. */
export function joinProse({ definition, files }: Source): string {
  const pages = files.filter(({ path }) => path.includes('/') && path.endsWith('.md'));
  const tunable = findSourceForm(files).tunableKeys.map((key) => `${key}: ${definition.data[key]}\n`);
  return [
    ...tunable,
    definition.body,
    ...pages.map(({ path, content }) => `<!-- ${path} -->\n${toText(content)}`),
  ].join('\n');
}

/** The sections of the prompt that can be left out, the skills and `lookup`. A title over the whole prompt is not one. */
export function listParts({ brief, source }: LoadedAgent): string[] {
  const { body } = source.definition;
  const sections = listSections(body).filter(({ start, end }) =>
    body
      .split('\n')
      .toSpliced(start, end - start)
      .join('')
      .trim(),
  );
  const names = [...sections.map(({ slug }) => slug), ...source.skills.map(({ name }) => name)];
  return [...new Set([...names, ...(brief.lookup ? [LOOKUP] : [])])].filter(Boolean);
}

const leaveOut: Resolver = (loaded, argument) => {
  const name = slugify(argument);
  const parts = listParts(loaded);
  if (!parts.includes(name))
    throw new Failure(
      'usage',
      `The agent has no section or skill "${argument}". It has: ${parts.join(', ') || 'none; give its prompt headings'}.`,
    );
  const { definition, skills, files } = loaded.source;
  const cut = listSections(definition.body).filter(({ slug }) => slug === name);
  const body = definition.body
    .split('\n')
    .filter((_, line) => !cut.some(({ start, end }) => line >= start && line < end));
  const data = { ...definition.data, skills: toList(definition.data.skills)?.filter((skill) => skill !== name) };
  const source = {
    definition: { ...definition, data, body: body.join('\n') },
    skills: skills.filter((skill) => skill.name !== name),
    files: files.filter(({ path }) => !path.startsWith(`skills/${name}/`)),
  };
  const brief = name === LOOKUP ? { ...loaded.brief, lookup: undefined } : loaded.brief;
  return { loaded: { ...loaded, brief, source } };
};

/** With that version's examples.csv, if it is at hand and has today's columns. The held-out rows stay today's, so none is installed. */
function withPractice(loaded: LoadedAgent, content: Buffer | undefined): LoadedAgent {
  const { brief, examples } = loaded;
  return brief.lookup && examples && content ? { ...loaded, examples: replacePractice(examples, content) } : loaded;
}

const findShipped: Resolver = (loaded, _, backend) => {
  const { agent } = loaded;
  const shipped = readShipped(agent, backend);
  if (!shipped)
    throw new Failure(
      'usage',
      `${agent.name} has not been delivered on ${backend}, so there is no \`shipped\` to compare with.`,
    );
  const snapshot = readSnapshot(agent);
  if (snapshot) {
    const { brief, source, practice } = snapshot;
    const used = snapshot.used.map((one) => restoreUsedAgent(agent, one));
    return { loaded: withPractice({ ...loaded, brief, source, used }, practice), model: shipped.model };
  }
  const hasSameRows = !(loaded.brief.lookup || loaded.used) || readReceipt(agent)?.identity === hashIdentity(agent);
  if (shipped.source === sourceHash(agent) && hasSameRows) return { loaded, model: shipped.model };
  throw new Failure(
    'usage',
    `No copy of ${agent.name} as it shipped is kept here. Compare with git:<revision>. The next delivery keeps one.`,
  );
};

/** The agents that these names led to at that revision. */
function checkOutUsed(caller: Agent, names: string[], revision: string): UsedAgent[] {
  const found = new Set(names);
  const used: UsedAgent[] = [];
  for (const name of found) {
    const agent = agentAt(caller.workspace, name);
    const files = readRevision(agent, revision);
    const text = toText(files.find(({ path }) => path === BRIEF)?.content ?? Buffer.alloc(0));
    const brief = requireValid(parseBrief(`${revision}:${name}/${BRIEF}`, text, name));
    const source = requireValid(
      parseSource(
        `${revision}:${name}`,
        files.filter(({ path }) => path !== BRIEF),
      ),
    );
    const practice = brief.lookup ? readCommitted(agent.dir, resolveCommit(agent.dir, revision), PRACTICE) : undefined;
    used.push(restoreUsedAgent(caller, { brief, source, practice }));
    for (const next of brief.uses ?? []) found.add(next);
  }
  return used;
}

/** Its own model and past rows, within the tools of today's brief. */
const checkOut: Resolver = (loaded, revision) => {
  const { agent, brief } = loaded;
  const files = readRevision(agent, revision);
  const text = files.find(({ path }) => path === BRIEF)?.content;
  const then = text && parseBrief(BRIEF, toText(text), agent.name).value;
  const model = then?.model ?? brief.model;
  const { lookup } = then ?? brief;
  const practice = lookup ? readCommitted(agent.dir, resolveCommit(agent.dir, revision), PRACTICE) : undefined;
  const source = requireValid(
    parseSource(
      `${revision}:${agent.name}`,
      files.filter(({ path }) => path !== BRIEF),
    ),
  );
  const used = checkOutUsed(agent, (then ?? brief).uses ?? [], revision);
  return {
    loaded: withPractice({ ...loaded, brief: { ...brief, model, lookup }, source, used }, practice),
    origin: 'git',
  };
};

/** Only the words change. Front matter could bring tools and hooks that nobody approved. */
const swapPrompt: Resolver = (loaded, path) => {
  const file = resolveHere(path);
  const stats = statIfPresent(file);
  if (!stats?.isFile()) throw new Failure('usage', `There is no file ${file}. Give file: the path of a prompt.`);
  if (stats.size > PAGE_LIMIT_BYTES)
    throw new Failure('usage', `${file} is too large for a prompt. Give a shorter one.`);
  const text = readText(file) ?? '';
  const body = hasFrontMatter(text) ? requireValid(parseFrontMatter(file, text.trimStart())).body : text;
  if (!body.trim() || body.includes('\0'))
    throw new Failure('usage', `${file}:1: It holds no prompt. Save the prompt there as plain text.`);
  const { source } = loaded;
  return { loaded: { ...loaded, source: { ...source, definition: { ...source.definition, body } } }, origin: 'file' };
};

const RESOLVERS: Record<string, Resolver> = {
  'model:': (loaded, model) => ({ loaded, model }),
  'git:': checkOut,
  'file:': swapPrompt,
  'without:': leaveOut,
  [TESTED]: (loaded) => ({ loaded, origin: 'tested' }),
  [SHIPPED]: findShipped,
  baseline: (loaded) => ({ loaded, origin: 'baseline' }),
};

export function resolveVersion(loaded: LoadedAgent, label: string, backend: Host): Version {
  const [, kind = '', argument = ''] = /^(\w+:(?=\S)|\w+$)(.*)/.exec(label) ?? [];
  const resolver = Object.hasOwn(RESOLVERS, kind) && RESOLVERS[kind];
  if (resolver) return { label, ...resolver(loaded, argument, backend) };
  throw new Failure(
    'usage',
    `"${label}" is not a variant. Write model:<name>, shipped, tested, baseline, git:<revision>, file:<path> or without:<section or skill>.`,
  );
}

export async function createVersionVariant(
  { label, loaded, model }: Version,
  backend: Host,
  dependencies: Dependencies,
): Promise<Variant> {
  const variant = await createAgentVariant(configureForTrials(loaded, backend, model), backend, dependencies);
  return { ...variant, label, role: 'rival' };
}
