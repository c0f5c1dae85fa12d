import { posix } from 'node:path';
import { type FileContent, findSourceForm, type Source } from '../formats/source.ts';
import { hash, hashValue } from '../workspace/hash.ts';
import type { Parts } from './parts.ts';

/** Something of an agent's source that its host runs unasked, outside the sandbox. */
export interface Code {
  label: string;
  hash: string;
  /** The hook's script, where running that is all that this is for. */
  script?: string;
}

export const SKILL_COMMAND = /!`([^`]+)`|^[ \t]*```![ \t]*\n([\s\S]*?)```/gm;

/** One script of the agent's own, with an interpreter and plain words at most. */
const SCRIPT_CALL =
  /^(?:(?:node|sh|bash|python3?|ruby|perl) +)?(["']?)\$\{AGENT_DIR\}"?\/([\w./-]+)\1?(?: +[\w.=-]+)*$/;

/** Hooks of these types only ask a model. */
const WITHOUT_CODE = ['prompt', 'agent'];

/** The files that a command names, and those that they name in turn, perhaps without the extension. */
function findScripts(command: string, files: FileContent[]): FileContent[] {
  const candidates = files.filter(({ path }) => !path.endsWith('.md'));
  const found = new Set(candidates.filter(({ path }) => command.includes(posix.basename(path))));
  for (const { content } of found) {
    const words = new Set(content.toString().match(/[\w-]+/g));
    for (const file of candidates) if (words.has(posix.parse(file.path).name)) found.add(file);
  }
  return [...found];
}

function listScripts(command: string, { files }: Source, script?: string): Code[] {
  return findScripts(command, files).map(({ path, content }) => ({ label: path, hash: hash(content), script }));
}

function listHooks(page: string, hooks: unknown, source: Source): Code[] {
  const handlers = Object.values(Object(hooks))
    .flat()
    .flatMap((group) => Object(group).hooks ?? group)
    .map((handler) => Object(handler));
  return handlers
    .filter(({ type }) => !WITHOUT_CODE.includes(type))
    .flatMap((handler) => {
      const command = [handler.command ?? handler.url ?? JSON.stringify(handler), handler.args ?? []].flat().join(' ');
      const script = SCRIPT_CALL.exec(command.trim())?.[2];
      const hook = { label: `a hook in ${page}: ${command}`, hash: hashValue([command, handler.headers]), script };
      return [hook, ...listScripts(command, source, script)];
    });
}

/** Its hooks, its skills' hooks and `!` commands, and the scripts that these run. */
export function listCode(source: Source): Code[] {
  const { definition, isChosen } = findSourceForm(source.files);
  const pages = isChosen
    ? [{ page: definition, matter: source.definition }]
    : source.skills.map(({ name, matter }) => ({ page: `skills/${name}/SKILL.md`, matter }));
  const ofSkills = pages.flatMap(({ page, matter }) => {
    const commands = [...matter.body.matchAll(SKILL_COMMAND)].map(([, inline, block = '']) => inline ?? block.trim());
    return [
      ...listHooks(page, matter.data.hooks, source),
      ...commands.flatMap((command) => [
        { label: `a command in ${page}: ${command}`, hash: hash(command) },
        ...listScripts(command, source),
      ]),
    ];
  });
  return isChosen ? ofSkills : [...listHooks(definition, source.definition.data.hooks, source), ...ofSkills];
}

export function hashCode(source: Source | undefined): Parts {
  return Object.fromEntries((source ? listCode(source) : []).map((code) => [code.label, code.hash]));
}
