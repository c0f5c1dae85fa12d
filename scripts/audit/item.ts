import { readFileSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { readDocument } from '../formats/document.ts';
import { error, type FileFinding, isError, type Loaded } from '../formats/finding.ts';
import { type FrontMatter, hasFrontMatter, parseFrontMatter } from '../formats/front-matter.ts';
import { toText } from '../workspace/files.ts';
import { type Found, SKILL_FILE } from './discover.ts';

/** Pages that people keep beside their agents. */
const COMPANION =
  /^(readme|changelog|licen[cs]e|notice|contributing|security|code_of_conduct|claude|agents|gemini|requirements|index)\b/i;

/** An agent or a skill whose front matter could be read. */
export interface Item extends Found, FrontMatter {
  kind: 'agent' | 'skill';
  name: string;
  description: string;
  text: string;
}

const asWarning = (finding: FileFinding): FileFinding => ({ ...finding, severity: 'warning' });

/** Claude Code takes a file with a few stray bytes, and garbles only those. */
function readLeniently(file: string): Loaded<string> {
  const loaded = readDocument(file, 'Fix its link, or remove it.');
  const text = loaded.findings[0]?.rule === 'encoding' ? toText(readFileSync(file)) : '';
  return hasFrontMatter(text) ? { value: text, findings: loaded.findings.map(asWarning) } : loaded;
}

function whyMisplaced({ file, kind, scope }: Found): string | undefined {
  const folder = basename(file).toLowerCase() === 'skill.md' ? basename(dirname(file)) : basename(file, '.md');
  const isTooDeep = kind === 'skill' && scope.endsWith('/.claude/skills') && dirname(dirname(file)) !== scope;
  if (kind === 'stray' || isTooDeep)
    return `Claude Code does not load a skill from here. Move it to skills/${folder}/${SKILL_FILE}.`;
  if (!file.endsWith('.md'))
    return 'Claude Code loads an agent only from a .md file with front matter. Rename it, and give it a name and a description.';
}

function reportUnlisted({ file, kind, plugin = '' }: Found): FileFinding {
  const [manifest, key, path] =
    kind === 'agent' ? ['plugin.json', 'agents', file] : ['marketplace.json', 'skills', dirname(file)];
  const message = `Claude Code loads only the ${key} that ${manifest} lists. Add "./${relative(plugin, path)}" to \`${key}\` there.`;
  return error({ file, line: 1 }, 'unlisted', message);
}

/** Our readers take a lone carriage return as a line break. Claude Code does not. */
function checkLineEnds(file: string): Loaded<FrontMatter> | undefined {
  const message = 'Its lines end in a carriage return alone. Save it with LF or CRLF line ends.';
  return /^\uFEFF?--- *\r(?!\n)[^\n]*$/.test(readFileSync(file, 'utf8').trimEnd())
    ? { findings: [error({ file, line: 1 }, 'front-matter', message)] }
    : undefined;
}

function isMeant({ file, kind }: Found, text: string | undefined): boolean {
  const isNamed = text !== undefined && hasFrontMatter(text) && /^name:/m.test(text);
  if (kind === 'page') return isNamed && /^description:/m.test(text);
  if (kind === 'stray') return text === undefined || (hasFrontMatter(text) && /^description:/m.test(text));
  return isNamed || !COMPANION.test(basename(file));
}

/** Only an agent outside a plugin is dropped for its front matter. The others load as if they had none. */
export const isDroppable = ({ kind, plugin }: Found): boolean => kind === 'agent' && !plugin;

function soften(found: Found, finding: FileFinding): FileFinding {
  if (!isError(finding)) return finding;
  if (isDroppable(found)) return { ...finding, message: `Claude Code drops this agent. ${finding.message}` };
  return asWarning({
    ...finding,
    message: `Claude Code loads this ${found.kind} without its description or any other key. ${finding.message}`,
  });
}

/** No value and no finding: the file is not an agent or a skill after all. */
export function readItem(candidate: Found): Loaded<Item> {
  const { file } = candidate;
  const { value: text, findings } = readLeniently(file);
  if (!isMeant(candidate, text)) return { findings: [] };
  if (text === undefined) return { findings };
  const misplaced = whyMisplaced(candidate);
  if (misplaced) return { findings: [error({ file, line: 1 }, 'misplaced', misplaced)] };
  if (candidate.excluded === 'unlisted') return { findings: [reportUnlisted(candidate)] };

  const found = { ...candidate, kind: candidate.kind === 'skill' ? 'skill' : 'agent' } as const;
  const { value: matter, findings: faults } = checkLineEnds(file) ?? parseFrontMatter(file, text);
  // Where the front matter is broken before the dashes, they are not the cause.
  const brokenAt = faults.find(isError)?.line ?? Infinity;
  const causes = faults.filter(({ rule, line }) => rule !== 'cut-at-dashes' || line <= brokenAt);
  findings.push(...causes.map((finding) => soften(found, finding)));
  if (!matter) return { findings };
  const { name = basename(file, '.md'), description } = matter.data;
  const value = {
    ...found,
    ...matter,
    text,
    name: found.kind === 'skill' ? basename(dirname(file)) : String(name),
    description: typeof description === 'string' ? description : '',
  };
  return { value, findings };
}
