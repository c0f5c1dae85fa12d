import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { discover, SKILL_FILE } from '../audit/discover.ts';
import { findSkill } from '../audit/references.ts';
import { readDocument } from '../formats/document.ts';
import { requireValid } from '../formats/finding.ts';
import { type FrontMatter, parseFrontMatter, withFrontMatter } from '../formats/front-matter.ts';
import { type FileContent, readFileContent } from '../formats/source.ts';
import { toList } from '../formats/tools.ts';
import { DEFINITION } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { isLitter, toText } from '../workspace/files.ts';

const MOST_SKILL_BYTES = 20 * 1024 * 1024;

/** An existing agent, as it would lie in the workspace. */
export interface Copy {
  name: string;
  files: FileContent[];
  warnings: string[];
}

const toName = (text: string): string =>
  text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}/gu, '')
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 64)
    .replace(/^-|-$/g, '');

/** The file stays as it was, byte for byte, unless a name in it has to change. */
function withKeys(content: Buffer, matter: FrontMatter | undefined, keys: Record<string, unknown>): Buffer {
  const isSame = Object.entries(keys).every(
    ([key, value]) => String(toList(matter?.data[key])) === String(toList(value)),
  );
  return !matter || isSame ? content : Buffer.from(withFrontMatter({ ...matter.data, ...keys }, matter.body));
}

function copySkill(dir: string, name: string): FileContent[] {
  const paths = readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .filter((path) => !path.split(/[/\\]/).some((step) => isLitter(step) || step === '.git' || step === 'node_modules'))
    .filter((path) => statSync(join(dir, path), { throwIfNoEntry: false })?.isFile());
  if (paths.reduce((bytes, path) => bytes + statSync(join(dir, path)).size, 0) > MOST_SKILL_BYTES)
    throw new Failure(
      'usage',
      `The skill ${dir} is over the limit of 20 MB. Move its large files out, and import again.`,
    );
  return paths.map((path) => {
    const file = readFileContent(dir, path);
    const matter = path === SKILL_FILE ? parseFrontMatter(join(dir, path), toText(file.content)).value : undefined;
    return { ...file, path: `skills/${name}/${path}`, content: withKeys(file.content, matter, { name }) };
  });
}

/** One whose front matter is broken is copied as it is, to be fixed after /build. */
export function copyAgent(file: string, wanted?: string): Copy {
  const [found] = discover([file]);
  if (found?.kind !== 'agent')
    throw new Failure('usage', `${file} is not an agent. Name a subagent's .md file: its skills come with it.`);
  const { value: matter } = parseFrontMatter(file, requireValid(readDocument(file, 'Fix the path.')));
  const stem = basename(file) === DEFINITION ? basename(dirname(file)) : basename(file, extname(file));
  const name = wanted ?? toName(String(matter?.data.name ?? stem));
  const skills = (toList(matter?.data.skills) ?? []).map((skill) => ({
    skill,
    dir: /^[\w.-]+$/.test(skill) ? findSkill(found.scope, skill) : undefined,
  }));
  const listed = skills.length > 0 ? { skills: skills.map(({ skill, dir }) => (dir ? toName(skill) : skill)) } : {};
  return {
    name,
    files: [
      { path: DEFINITION, content: withKeys(readFileSync(file), matter, { name, ...listed }) },
      ...skills.flatMap(({ skill, dir }) => (dir ? copySkill(dir, toName(skill)) : [])),
    ],
    warnings: [
      ...(matter
        ? []
        : [`Its front matter cannot be read, so it cannot be run until that is fixed. \`agentspawn audit\` says how.`]),
      ...skills.flatMap(({ skill, dir }) => (dir ? [] : `Its skill ${skill} was not found, and was not copied.`)),
    ],
  };
}
