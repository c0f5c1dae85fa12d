// The copy of an agent, skill or instruction file that is already installed in a suite's repository. A trial must not have it.

import { join } from 'node:path';
import { readBrief } from '../formats/brief.ts';
import { parseDefinedName } from '../formats/defined-name.ts';
import { parseFrontMatter } from '../formats/front-matter.ts';
import { readBlobs, type Snapshot } from '../formats/git.ts';
import { INSTRUCTION_PATHS } from '../formats/instructions.ts';
import { toList } from '../formats/tools.ts';
import { type Agent, readSourceForm } from '../workspace/agent.ts';
import { listEntries } from '../workspace/files.ts';
import { HOSTS } from '../workspace/hosts.ts';
import { AGENTS_FOLDER } from '../workspace/paths.ts';
import { PLUGIN_MANIFEST, unqualifyName } from '../workspace/plugin.ts';

/** Codex and Gemini also load skills from `.agents/`. */
const HOST_FOLDER = String.raw`(?:^|/)\.(?:${HOSTS.join('|')}|agents)`;
const IN_HOST_FOLDER = new RegExp(`${HOST_FOLDER}(/|$)`);
const SUBAGENT = new RegExp(`${HOST_FOLDER}/agents/.+\\.(md|toml)$`);
const IN_SKILL = new RegExp(`^(.*?${HOST_FOLDER}/skills/([^/]+))(/|$)`);

/** A file by the path at which a host finds it. Behind a link, it is committed under another. */
interface HostFile {
  path: string;
  committed: string;
}

/** A plugin is laid out like a host's folder, so its files get the path that they would have in one. */
function listPluginFiles(paths: string[]): HostFile[] {
  const roots = paths
    .filter((path) => `/${path}`.endsWith(`/${PLUGIN_MANIFEST}`))
    .map((path) => path.slice(0, -PLUGIN_MANIFEST.length));
  return roots.flatMap((root) =>
    paths
      .filter((path) => path.startsWith(root))
      .map((path) => ({ path: `${root}.claude/${path.slice(root.length)}`, committed: path })),
  );
}

function listHostFiles({ files }: Snapshot, links: Map<string, string>): HostFile[] {
  const paths = [...files.keys()];
  const linked = [...links]
    .filter(([link]) => IN_HOST_FOLDER.test(link))
    .flatMap(([link, target]) =>
      paths
        .filter((path) => `${path}/`.startsWith(`${target}/`))
        .map((path) => ({ path: link + path.slice(target.length), committed: path })),
    );
  return [...paths.filter((path) => IN_HOST_FOLDER.test(path)).map((path) => ({ path, committed: path })), ...linked];
}

/** By git's id. The commits of an exam mostly have the same definitions, so each is read once. */
const texts = new Map<string, string>();

function readDefinitions({ dir, files }: Snapshot, wanted: HostFile[]): (HostFile & { text: string; name: unknown })[] {
  const readable = wanted.filter(({ committed }) => files.get(committed)?.kind !== 'submodule');
  const findId = ({ committed }: HostFile): string => files.get(committed)?.id ?? '';
  const unread = readable.map(findId).filter((id) => !texts.has(id));
  for (const [at, content] of readBlobs(dir, unread).entries()) texts.set(unread[at] as string, String(content));
  return readable.map((file) => {
    const text = texts.get(findId(file)) as string;
    return { ...file, text, name: parseDefinedName(file.path, text) };
  });
}

function selectSkill({ name }: Agent, repository: Snapshot, files: HostFile[]): HostFile[] {
  const findFolder = (path: string): string | undefined => IN_SKILL.exec(path)?.[1];
  const pages = files.filter(({ path }) => path === `${findFolder(path)}/SKILL.md`);
  const renamed = readDefinitions(repository, pages).filter((page) => page.name === name);
  const folders = renamed.map(({ path }) => findFolder(path));
  return files.filter(({ path }) => IN_SKILL.exec(path)?.[2] === name || folders.includes(findFolder(path)));
}

/** A skill `NAME-x` is the agent's if its source has a skill `x`, here or in the commit, or its installed file names it. */
function selectAgent({ name, dir }: Agent, repository: Snapshot, files: HostFile[]): HostFile[] {
  const isOwn = new RegExp(`${HOST_FOLDER}/(agents/${name}\\.(md|toml)$|agent-files/${name}(/|$))`);
  const subagents = files.filter(({ path }) => SUBAGENT.test(path));
  const definitions = readDefinitions(repository, subagents).filter(
    (file) => file.name === name || isOwn.test(file.path),
  );
  const inSource = new RegExp(`(?:^|/)${AGENTS_FOLDER}/${name}/skills/([^/]+)/`);
  const ofSource = [
    ...listEntries(join(dir, 'skills')).map((entry) => entry.name),
    ...[...repository.files.keys()].flatMap((path) => inSource.exec(path)?.[1] ?? []),
  ];
  const named = definitions.flatMap(({ path, text }) => [
    ...(toList(parseFrontMatter(path, text).value?.data.skills) ?? []).map(unqualifyName),
    ...[...text.matchAll(/\/skills\/([\w-]+)/g)].map(([, skill = '']) => skill),
  ]);
  const skills = [
    ...ofSource.map((skill) => `${name}-${skill}`),
    ...named.filter((skill) => skill.startsWith(`${name}-`)),
  ];
  return [
    ...definitions,
    ...files.filter(({ path }) => isOwn.test(path) || skills.includes(IN_SKILL.exec(path)?.[2] ?? '')),
  ];
}

/** Every host's, and the file behind a link of such a name. */
function selectInstructions(repository: Snapshot, links: Map<string, string>): string[] {
  const linked = listHostFiles(repository, links).filter(({ path }) => INSTRUCTION_PATHS.includes(path));
  const named = [...INSTRUCTION_PATHS, ...linked.map(({ committed }) => committed)];
  const paths = new Set(named.flatMap((path) => [path, links.get(path) ?? path]));
  return [...paths].filter((path) => repository.files.has(path));
}

/** `links` says where in the repository each link leads. */
export function listInstalledFiles(agent: Agent, repository: Snapshot, links: Map<string, string>): string[] {
  const { isHostFile, isChosen } = readSourceForm(agent);
  if (isHostFile) return selectInstructions(repository, links);
  const select = isChosen ? selectSkill : selectAgent;
  // Any other agent of that name in a plugin is somebody else's.
  const inPlugins = readBrief(agent).value?.plugin ? listPluginFiles([...repository.files.keys()]) : [];
  return select(agent, repository, [...listHostFiles(repository, links), ...inPlugins]).map(
    ({ committed }) => committed,
  );
}
