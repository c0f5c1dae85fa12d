import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Found, SKILL_FILE } from '../audit/discover.ts';
import { toList } from '../formats/tools.ts';
import { isSourcePath } from '../workspace/agent.ts';
import { Failure } from '../workspace/failure.ts';
import { readText } from '../workspace/files.ts';
import { FORMS } from '../workspace/forms.ts';
import { describePluginParts } from './agent.ts';
import { type Copy, copyFile, listFolder, parseMatter, UNREADABLE, withKeys } from './copy.ts';
import { withLinkedFiles } from './linked-files.ts';
import { toName } from './name.ts';
import { readForeignSuite } from './suites.ts';

/** Not installed with a skill, but harmless beside its source. */
const KEPT_BESIDE = /^(readme\.md$|notes\/|evals\/(?!test-cases\.md$))/i;
const NO_TOOLS = 'It has no `allowed-tools`, so the brief grants only Read. Add the tools that its work needs.';

/** evals.json, and the queries that skill-creator keeps in files beside it. A broken one does not keep the skill out. */
function readEvals(dir: string, paths: string[]): Pick<Copy, 'tests' | 'warnings'> {
  const hasTests = (path: string): boolean =>
    path === 'evals/evals.json' ||
    (/^evals\/[^/]+\.json$/.test(path) && /"should_(not_)?trigger"/.test(readText(join(dir, path)) ?? ''));
  const warnings: string[] = [];
  const suites = paths.filter(hasTests).flatMap((path) => {
    try {
      return readForeignSuite(join(dir, path));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      warnings.push(error.message);
      return [];
    }
  });
  const [first] = suites;
  return { tests: first && { ...first, tests: suites.flatMap(({ tests }) => tests) }, warnings };
}

export function copySkill(found: Found, wanted?: string): Copy {
  const dir = realpathSync(dirname(found.file));
  const all = listFolder(dir);
  const paths = all.filter((path) => isSourcePath(FORMS.skill, path));
  const others = all.filter((path) => !paths.includes(path));
  const data = parseMatter(copyFile(found.file, SKILL_FILE))?.data;
  const name = wanted ?? toName(String(data?.name ?? basename(dir)));
  const { files, warnings } = withLinkedFiles(
    paths.map((path) => withKeys(copyFile(join(dir, path), path), path === SKILL_FILE ? { name } : {})),
    {
      root: realpathSync(found.plugin ?? (basename(found.scope) === 'skills' ? dirname(found.scope) : dir)),
      isPlugin: found.plugin !== undefined,
      folders: new Map([[dir, '']]),
      kind: 'skill',
    },
  );
  const tools = toList(data?.['allowed-tools']);
  const evals = readEvals(dir, all);
  return {
    kind: 'skill',
    name,
    file: join(dir, SKILL_FILE),
    files: [
      ...files,
      ...others.filter((path) => KEPT_BESIDE.test(path)).map((path) => copyFile(join(dir, path), path)),
    ],
    skills: [{ dir, paths }],
    brief: {
      tools: [...new Set(['Read', ...(tools ?? [])])],
      model: typeof data?.model === 'string' ? data.model : undefined,
    },
    tests: evals.tests,
    warnings: [
      ...(data ? [] : [UNREADABLE]),
      ...(tools ? [] : [NO_TOOLS]),
      ...others
        .filter((path) => !(path.startsWith('evals/') && KEPT_BESIDE.test(path)))
        .map(
          (path) =>
            `${path} ${KEPT_BESIDE.test(path) ? 'will not be installed' : 'was not copied'}: that name is reserved here. If the skill reads it, rename it.`,
        ),
      ...warnings,
      ...describePluginParts(found),
      ...evals.warnings,
    ],
  };
}
