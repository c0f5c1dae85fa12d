// A whole plugin: each of its agents and skills, with those of its tests that are about it.

import { existsSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { discover, type Found } from '../audit/discover.ts';
import { splitToolRule } from '../formats/tool-rules.ts';
import { toolName } from '../formats/tools.ts';
import { Failure } from '../workspace/failure.ts';
import { isInside } from '../workspace/paths.ts';
import { PLUGIN_MANIFEST } from '../workspace/plugin.ts';
import { readObject } from '../workspace/records.ts';
import { copyAgent } from './agent.ts';
import { type Copy, copyFile, parseMatter } from './copy.ts';
import { toFields } from './data.ts';
import { findCaseFolders, readPluginEval } from './plugin-eval.ts';
import { copySkill } from './skill.ts';
import { type ForeignTest, isSkipped, type Skipped } from './types.ts';

const OTHER_PARTS = ['commands', 'hooks', 'output-styles', '.lsp.json'];

function copyPart(found: Found, where: string): Copy | Skipped {
  if (found.excluded === 'unlisted') return { where, why: "The plugin's manifest leaves it out." };
  if (found.kind === 'stray' || (found.kind !== 'skill' && !parseMatter(copyFile(found.file, ''))?.data.description))
    return { where, why: 'It is not a skill, nor an agent with a description. To take it anyway, import it alone.' };
  try {
    return found.kind === 'skill' ? copySkill(found) : copyAgent(found);
  } catch (error) {
    if (error instanceof Failure) return { where, why: error.message };
    throw error;
  }
}

/** A test belongs to what it calls, forbids, or is filed under. */
function isFor(test: ForeignTest, name: string): boolean {
  const places = [...test.where.split(sep).slice(1), ...(test.tags ?? [])];
  return places.includes(name) || test.assertions.some((item) => !isSkipped(item) && item.choice?.means?.(name));
}

/** The others that a rule such as `Agent(acme:labeler)` lets it call. */
function listUsed({ name, brief }: Copy, copies: Copy[]): string[] {
  const called = brief.tools
    .filter((rule) => ['Agent', 'Skill'].includes(toolName(rule)))
    .flatMap((rule) => splitToolRule(rule).scope?.split(',') ?? [])
    .map((written) => written.trim().replace(/^[\w-]+:/, ''));
  return copies.map((copy) => copy.name).filter((other) => other !== name && called.includes(other));
}

export function copyPlugin(root: string, workspace: string): { copies: Copy[]; skipped: Skipped[] } {
  const parts = discover([root])
    .filter(({ plugin }) => plugin === root)
    .map((found) => copyPart(found, relative(root, found.file)));
  const copies = parts.filter((part): part is Copy => !isSkipped(part));
  const { evals = 'evals' } = toFields(readObject(join(root, PLUGIN_MANIFEST)).experimental);
  const dir = join(root, String(evals));
  const suite = readPluginEval(dir, isInside(root, dir) ? findCaseFolders(dir) : []);
  const tests = suite.tests.filter((test): test is ForeignTest => !isSkipped(test));
  const listOwn = ({ name }: Copy): ForeignTest[] => tests.filter((test) => copies.length === 1 || isFor(test, name));
  const placed = new Set(copies.flatMap(listOwn));
  const keys = { target: 'plugin', plugin: relative(workspace, root).replaceAll(sep, '/') || '.' };
  const unplaced = 'It names none of the agents and skills. Import it with --into <name>.';
  return {
    copies: copies.map((copy) => {
      const own = listOwn(copy);
      const uses = listUsed(copy, copies);
      const isMocked = own.length > 0 || copy.brief.tools.some((tool) => tool.startsWith('mcp__'));
      return {
        ...copy,
        brief: { ...copy.brief, keys: { ...keys, ...(uses.length > 0 && { uses }) } },
        tests: isMocked
          ? {
              format: copy.tests?.format ?? suite.format,
              mocks: suite.mocks,
              tests: [...(copy.tests?.tests ?? []), ...own],
            }
          : copy.tests,
      };
    }),
    skipped: [
      ...parts.filter(isSkipped),
      ...OTHER_PARTS.filter((part) => existsSync(join(root, part))).map((where) => ({
        where,
        why: 'Only agents and skills are imported. It stays in the plugin, and trials run without it.',
      })),
      ...suite.tests.filter(isSkipped),
      ...tests.filter((test) => !placed.has(test)).map(({ where }) => ({ where, why: unplaced })),
    ],
  };
}
