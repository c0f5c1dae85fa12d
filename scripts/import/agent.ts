import { existsSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { type Found, SKILL_FILE } from '../audit/discover.ts';
import { findSkill } from '../audit/references.ts';
import { readDocument } from '../formats/document.ts';
import { requireValid } from '../formats/finding.ts';
import { toList, withoutTools } from '../formats/tools.ts';
import { DEFINITION } from '../workspace/agent.ts';
import { type Copy, copyFile, listFolder, parseMatter, UNREADABLE, withKeys } from './copy.ts';
import { withLinkedFiles } from './linked-files.ts';
import { toName } from './name.ts';

const USUAL_TOOLS = ['Read', 'Grep', 'Glob', 'Edit', 'Write', 'Bash', 'WebFetch', 'WebSearch'];
const INHERITED = `It lists no tools, so it has all of its parent's. The brief grants only the usual ones: remove those that it does not need, and add any MCP tool that it does.`;
const PLUGIN_PARTS = ['hooks/hooks.json', '.mcp.json'];

/** In a plugin, `plugin:skill` is its own skill. */
function findListedSkill({ scope, plugin }: Found, listed: string): string | undefined {
  const skill = plugin ? listed.replace(/^[\w-]+:/, '') : listed;
  if (!/^\w[\w.-]*$/.test(skill)) return undefined;
  const dir = findSkill(scope, skill);
  return skill === listed || dir === join(plugin ?? '', 'skills', skill) ? dir : undefined;
}

export function describePluginParts({ plugin }: Found): string[] {
  const parts = PLUGIN_PARTS.filter((path) => plugin && existsSync(join(plugin, path)));
  return parts.map((path) => `Its plugin's ${path} was not copied, so trials run without it.`);
}

/** One whose front matter is broken is copied as it is, to be fixed after /build. */
export function copyAgent(found: Found, wanted?: string): Copy {
  const { file, scope, plugin } = found;
  requireValid(readDocument(file, 'Fix the path.'));
  const definition = copyFile(file, DEFINITION);
  const data = parseMatter(definition)?.data;
  const stem = basename(file) === DEFINITION ? basename(dirname(file)) : basename(file, extname(file));
  const name = wanted ?? toName(String(data?.name ?? stem));

  const listed = [...new Set(toList(data?.skills))].map((skill) => ({ skill, dir: findListedSkill(found, skill) }));
  const skills = listed.flatMap(({ dir }) => (dir ? { dir, name: toName(basename(dir)), paths: listFolder(dir) } : []));
  const names = listed.map(({ skill, dir }) => (dir ? toName(basename(dir)) : skill));
  const skillFiles = skills.flatMap(({ dir, name, paths }) =>
    paths.map((path) =>
      withKeys(copyFile(join(dir, path), `skills/${name}/${path}`), path === SKILL_FILE ? { name } : {}),
    ),
  );
  const { files, warnings } = withLinkedFiles(
    [withKeys(definition, { name, ...(names.length > 0 && { skills: names }) }), ...skillFiles],
    {
      root: plugin ?? (basename(scope) === 'agents' ? dirname(scope) : scope),
      isPlugin: plugin !== undefined,
      folders: new Map(skills.map(({ dir, name }) => [dir, `skills/${name}`])),
      kind: 'agent',
    },
  );

  const tools = toList(data?.tools) ?? ['*'];
  const granted = new Set(tools.flatMap((tool) => (tool === '*' ? USUAL_TOOLS : tool)));
  return {
    kind: 'agent',
    name,
    file,
    files,
    // Whoever installs a plugin may call its skills, so a delivery must not take their place.
    skills: plugin ? [] : skills,
    brief: {
      tools: withoutTools([...granted], toList(data?.disallowedTools) ?? []),
      skills: skills.map((skill) => skill.name),
      model: typeof data?.model === 'string' ? data.model : undefined,
    },
    warnings: [
      ...(data ? [] : [UNREADABLE]),
      ...listed.flatMap(({ skill, dir }) => (dir ? [] : `Its skill ${skill} was not found, and was not copied.`)),
      ...(tools.includes('*') ? [INHERITED] : []),
      ...warnings,
      ...describePluginParts(found),
    ],
  };
}
