// An imported agent or skill takes the place of its original, so that the two do not compete.
import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { parseFrontMatter } from '../formats/front-matter.ts';
import { toList } from '../formats/tools.ts';
import type { Agent } from '../workspace/agent.ts';
import { installedFiles, readImport } from '../workspace/evidence.ts';
import { listFiles, readText } from '../workspace/files.ts';
import { claudeFolder, isInside, resolveWritePath, shortPath } from '../workspace/paths.ts';
import { presentHash, type Step } from './plan.ts';

const UNCHANGED = 'the original that it was imported from';
const EDITED = 'edited since it was imported';

/** The hash that each file had at the import. */
type Hashes = Map<string, string>;

/** Where a file lies, whichever links lead to its folder. */
export function resolveLocation(file: string): string {
  return join(resolveWritePath(dirname(file)), basename(file));
}

/** A path in the workspace is stored relative to it, so that a second checkout reads it as its own file. */
export function toStoredPath(agent: Agent, file: string): string {
  const workspace = resolveWritePath(agent.workspace);
  const location = resolveLocation(file);
  return isInside(workspace, location) ? relative(workspace, location) : location;
}

export function resolveStoredPath(agent: Agent, path: string): string {
  return resolve(resolveWritePath(agent.workspace), path);
}

function listPages(home: string): string[] {
  const pages = ['agents', 'skills', 'commands'].flatMap((folder) => listFiles(home, folder));
  return [...pages.filter((path) => path.endsWith('.md')), 'CLAUDE.md', '../CLAUDE.md', 'settings.json'].map((path) =>
    join(home, path),
  );
}

/** What else lists a skill or names it: beside it, in the workspace, or in the user's folder. */
function findOtherUser(agent: Agent, dir: string, going: Set<string>): string | undefined {
  const name = basename(dir);
  const word = name.replace(/\W/g, '\\$&');
  const mention = new RegExp(`(?:skills/|(?:^|\\s)/|\`/?)${word}(?![\\w-])|\\b${word} skill`);
  const isUser = (file: string): boolean => {
    const text = readText(file) ?? '';
    if (!text.includes(name)) return false;
    return mention.test(text) || Boolean(toList(parseFrontMatter(file, text).value?.data.skills)?.includes(name));
  };
  return [...new Set([dirname(dirname(dir)), join(agent.workspace, '.claude'), claudeFolder()])]
    .flatMap(listPages)
    .filter((file) => !going.has(resolveLocation(file)) && !isInside(dir, file))
    .find(isUser);
}

const keepSkill = (dir: string, why: string): Step => ({
  action: 'leave',
  file: dir,
  why: `the original skill stays: ${why}`,
});

function explainKeeping(
  agent: Agent,
  dir: string,
  files: Hashes,
  home: string,
  going: Set<string>,
): string | undefined {
  if (dirname(dirname(dir)) !== home) return 'it is in another folder, where other agents may use it';
  const present = listFiles(dir).map((path) => join(dir, path));
  if (lstatSync(dir).isSymbolicLink() || present.some((file) => lstatSync(file).isSymbolicLink()))
    return 'it is linked';
  if (present.length !== files.size || present.some((file) => presentHash(file) !== files.get(file)))
    return `it was ${EDITED}`;
  const user = findOtherUser(agent, dir, going);
  return user && `${shortPath(user)} uses it`;
}

/** An agent's skills are installed under new names. Each original goes whole, or stays whole. */
function retireSkills(agent: Agent, skills: Map<string, Hashes>, home: string, steps: Step[]): Step[] {
  const ours = steps.map(({ file }) => resolveLocation(file));
  const retire = (dirs: string[]): Step[] => {
    const going = new Set([...ours, ...dirs.flatMap((dir) => [...(skills.get(dir)?.keys() ?? [])])]);
    for (const dir of dirs) {
      const why = explainKeeping(agent, dir, skills.get(dir) as Hashes, home, going);
      // A skill that stays may use one of the others.
      if (why) return [keepSkill(dir, why), ...retire(dirs.filter((other) => other !== dir))];
    }
    return [...going]
      .filter((file) => !ours.includes(file))
      .map((file) => ({ action: 'replace', file, why: UNCHANGED }));
  };
  return retire([...skills.keys()].filter((dir) => existsSync(join(dir, 'SKILL.md'))));
}

/** Even a file that we would write just as it is counts as replaced, so that it has a backup to come back from. */
function replaceFiles(agent: Agent, originals: Hashes, steps: Step[]): Step[] {
  const installed = new Set([...installedFiles(agent).keys()].map(resolveLocation));
  const result = [...steps];
  for (const [file, hash] of originals) {
    const present = presentHash(file);
    const own = steps.find((step) => resolveLocation(step.file) === file);
    if (present === undefined || (installed.has(file) && !(own?.action === 'conflict' && present === hash))) continue;
    const verdict =
      present === hash
        ? ({ action: 'replace', why: UNCHANGED } as const)
        : ({ action: 'conflict', why: EDITED } as const);
    if (own) result[steps.indexOf(own)] = { ...own, ...verdict };
    else result.push({ file, ...verdict });
  }
  return result;
}

/** An original is replaced only in the folder that the delivery goes to, under whatever name it has there. */
export function replacingOriginal(agent: Agent, steps: Step[]): Step[] {
  const record = readImport(agent);
  if (!record) return steps;
  const main = resolveStoredPath(agent, record.original.file);
  const skills = new Map(
    (record.skills ?? []).map(({ dir, files }): [string, Hashes] => {
      const folder = resolveStoredPath(agent, dir);
      return [folder, new Map(Object.entries(files).map(([path, hash]) => [join(folder, path), hash]))];
    }),
  );
  const written = steps.filter(({ content }) => content).map(({ file }) => resolveLocation(file));
  const ownFiles = skills.get(dirname(main));
  const isBeside = (file: string): boolean =>
    ownFiles
      ? file === join(dirname(dirname(main)), agent.name, 'SKILL.md')
      : file.endsWith(`/agents/${agent.name}.md`) && isInside(dirname(file), main);
  const successor = written.find((file) => file === main || isBeside(file));
  if (!successor) {
    const why = 'the original stays, as this is installed elsewhere; remove it if the two would compete';
    return existsSync(main) && !steps.some(({ file }) => file === main)
      ? [...steps, { action: 'leave', file: main, why }]
      : steps;
  }
  const isRenamedSkill = ownFiles && successor !== main && existsSync(main);
  const user = isRenamedSkill && findOtherUser(agent, dirname(main), new Set(written));
  if (user) return [...steps, keepSkill(dirname(main), `${shortPath(user)} uses it`)];
  const replaced = replaceFiles(agent, ownFiles ?? new Map([[main, record.original.hash]]), steps);
  return ownFiles ? replaced : [...replaced, ...retireSkills(agent, skills, dirname(dirname(successor)), replaced)];
}

export function replacesOriginal({ action, why, isOriginal }: Step): boolean {
  return isOriginal || (action === 'replace' && why === UNCHANGED) || (action === 'conflict' && why === EDITED);
}
