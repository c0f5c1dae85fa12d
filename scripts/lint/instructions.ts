// The rules for a project's instruction file.

import { join, posix } from 'node:path';
import type { LoadedAgent } from '../agent/load.ts';
import { describePredated, findPredatedRows } from '../agent/predated.ts';
import { FEWEST_ROWS } from '../dataset/examples.ts';
import { findExam } from '../dataset/rows.ts';
import { error, type FileFinding, warning } from '../formats/finding.ts';
import { INSTRUCTION_PATHS, listImports, locateInstructions } from '../formats/instructions.ts';
import { BRIEF } from '../workspace/agent.ts';
import { resolvePlace } from '../workspace/installs.ts';
import { isInside, resolveWritePath } from '../workspace/paths.ts';
import { lintUndatedLines } from './undated-lines.ts';

function lintStartingFiles({ suite, fixture }: LoadedAgent): FileFinding[] {
  const cases = [...suite.cases, ...(suite.examples ? [suite.examples] : [])];
  const given = [...fixture.files, ...cases.flatMap(({ files }) => Object.keys(files))];
  return INSTRUCTION_PATHS.filter((path) => given.includes(path)).map((path) =>
    error(
      { file: suite.file, line: 1 },
      'instructions',
      `The suite gives its trials a ${path}, so the baseline would have instructions too. Remove that file.`,
    ),
  );
}

function lintProjects({ agent, brief, repository }: LoadedAgent): FileFinding[] {
  if (!repository) return [];
  const top = resolveWritePath(repository.dir);
  const isBelowTop = (folder: string): boolean => folder !== top && isInside(top, folder);
  return brief.projects
    .filter((project) => isBelowTop(resolvePlace(agent, { project })))
    .map((project) =>
      error(
        { file: join(agent.dir, BRIEF), line: 1 },
        'instructions',
        `Trials have the file at the top of the repository, and the project ${project} is below it. Name the top in \`projects\`.`,
      ),
    );
}

function lintImports({ brief, source: { definition } }: LoadedAgent): FileFinding[] {
  const folder = posix.dirname(locateInstructions(brief, 'claude'));
  return listImports(definition.body)
    .filter(({ path }) => /^[~/]/.test(path) || posix.join(folder, path).startsWith('../'))
    .map(({ path, line }) =>
      warning(
        { file: definition.file, line: definition.bodyLine + line - 1 },
        'instructions',
        `@${path} is outside the project, so it is not measured. Copy in the lines that matter.`,
      ),
    );
}

function lintPredated(loaded: LoadedAgent): FileFinding[] {
  const design = findExam(loaded);
  const predated = design && loaded.repository && findPredatedRows(loaded, design).predated;
  if (!design || !predated) return [];
  const unseen = design.examples.heldOut.length - predated.rows;
  const message = describePredated(loaded.agent.name, unseen, predated);
  return unseen < FEWEST_ROWS
    ? [warning({ file: loaded.source.definition.file, line: 1 }, 'file-too-new', message)]
    : [];
}

export function lintInstructions(loaded: LoadedAgent): FileFinding[] {
  return [lintStartingFiles, lintProjects, lintImports, lintUndatedLines, lintPredated].flatMap((rule) => rule(loaded));
}
