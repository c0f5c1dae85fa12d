import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { matchLines } from '../formats/document.ts';
import { type FileFinding, warning } from '../formats/finding.ts';
import { linksIn } from '../formats/markdown.ts';
import { toList } from '../formats/tools.ts';
import { claudeFolder } from '../workspace/paths.ts';
import { SKILL_FILE } from './discover.ts';
import type { Item } from './item.ts';
import { teachesAuthoring } from './samples.ts';

/** A path that goes on with `*`, `<` or `{` is a pattern, and names no one file. */
const BY_VARIABLE = /\$\{?CLAUDE_(SKILL_DIR|PLUGIN_ROOT|PROJECT_DIR)\}?\\?"?\/([\w./-]+\.\w+)(?![\w.-]*[/*<{$])/g;
const LINKED_FILE = /^[\p{L}\p{N}_.][^:*<{$]*\.\w{1,5}$/u;
const SKILL_PART = /`((references?|scripts|assets|templates)\/[\w./-]+\.\w+)`/g;
const EXAMPLE_CUE = /\b(e\.g\.|for (example|instance)|such as|like [`[]|examples?\**:\** `)/i;

/** The folders in which an agent's skills are looked for, nearest first. */
function skillHomes(scope: string): string[] {
  return [dirname(scope), scope, join(process.cwd(), '.claude'), claudeFolder()];
}

export function findSkill(scope: string, name: string): string | undefined {
  return skillHomes(scope)
    .map((home) => join(home, 'skills', name))
    .find((dir) => existsSync(join(dir, SKILL_FILE)));
}

/** A name with a colon belongs to a plugin, which we cannot see from here. */
export function missingSkills({ kind, data, scope, placeOf }: Item, known: Set<string>): FileFinding[] {
  const isCommand = (name: string): boolean =>
    skillHomes(scope).some((home) => existsSync(join(home, 'commands', `${name}.md`)));
  return (kind === 'agent' ? (toList(data.skills) ?? []) : [])
    .filter((name) => !name.includes(':') && !known.has(name) && !findSkill(scope, name) && !isCommand(name))
    .map((name) =>
      warning(
        placeOf('skills'),
        'missing-skill',
        `No skill "${name}" was found, so the agent starts without it. Add skills/${name}/${SKILL_FILE}, or remove the name.`,
      ),
    );
}

/** Only paths that plainly name a file of the item's own. Prose also names files that it will write, or find at work. */
export function missingFiles(item: Item): FileFinding[] {
  const { file, kind, scope, plugin, text, body, bodyLine } = item;
  const own = dirname(file);
  const project =
    scope.includes('/.claude/') && dirname(scope) !== claudeFolder() ? dirname(dirname(scope)) : undefined;
  const isMissing = (path: string, bases = [own, project ?? plugin ?? own]): boolean =>
    !bases.some((base) => existsSync(resolve(base, path)));
  const roots: Record<string, string | undefined> = {
    SKILL_DIR: kind === 'skill' ? own : undefined,
    PLUGIN_ROOT: plugin,
  };

  const byVariable = matchLines(text, BY_VARIABLE).flatMap(({ match: [, name = '', path = ''], line }) => {
    const root = name === 'PROJECT_DIR' && line < bodyLine ? project : roots[name];
    return root && isMissing(path, [root]) ? [{ path, line }] : [];
  });
  const skillParts = (kind === 'skill' ? matchLines(text, SKILL_PART) : []).flatMap(
    ({ match: [, path = '', folder = ''], line }) =>
      (folder === 'references' || existsSync(join(own, folder))) && isMissing(path) ? [{ path, line }] : [],
  );
  const isDead = (path: string): boolean =>
    LINKED_FILE.test(path) && (kind === 'skill' || path.startsWith('.')) && isMissing(path);
  // Parsing Markdown costs more than all the other rules, so it only confirms that a dead link is not a sample in code.
  const links = [...new Set(body.match(/\]\([^\s)#]+/g))].some((link) => isDead(link.slice(2)))
    ? linksIn(body, bodyLine)
    : [];
  const linked = links.map(({ target, line }) => ({ path: target.replace(/#.*/, ''), line }));

  const firstOfEach = <T extends { path: string }>(all: T[]): T[] => [
    ...new Map(all.toReversed().map((one) => [one.path, one])).values(),
  ];
  const isSample = ({ path, line }: { path: string; line: number }): boolean => {
    const [before = ''] = text.split('\n', line).at(-1)?.split(path) ?? [];
    return line >= bodyLine && (teachesAuthoring(item) || EXAMPLE_CUE.test(before));
  };
  const missing = [...byVariable, ...firstOfEach(linked).filter(({ path }) => isDead(path)), ...skillParts];
  return firstOfEach(missing)
    .filter((mention) => !isSample(mention))
    .map(({ path, line }) =>
      warning({ file, line }, 'missing-file', `There is no file ${path}. Add it, or fix the path.`),
    );
}
