// What a suite needs before its repository can be mined.
import type { SuiteFiles } from '../agent/load.ts';
import type { Repository } from '../agent/repository.ts';
import { requirePlaceholders } from '../dataset/clean.ts';
import { COMMIT_COLUMNS } from '../dataset/commit-rows.ts';
import { refuseMixing, type Split } from '../dataset/split.ts';
import type { Check } from '../formats/checks.ts';
import { findPlaceholders } from '../formats/placeholders.ts';
import type { Suite, SuiteCase } from '../formats/suite.ts';
import { findColumn } from '../formats/table.ts';
import { Failure } from '../workspace/failure.ts';
import { shortPath } from '../workspace/paths.ts';
import { bullets } from '../workspace/text.ts';

const SECTION = `## Examples

- ref: {{parent}}
- solution: {{commit}}
- hidden: test/**

> {{task}}

- run \`npx jest {{tests}}\` succeeds
- run \`npm test\` succeeds`;

export function listCommands(parts: { checks: Check[] }[]): string[] {
  return parts.flatMap(({ checks }) => checks.flatMap(({ kind, args }) => (kind === 'run' ? (args[0] ?? []) : [])));
}

function listMissingLines(template: SuiteCase): string[] {
  const names = (text: string | undefined, column: string): boolean =>
    findColumn(findPlaceholders(text ?? ''), column) !== undefined;
  const { ref, solution, hidden = [] } = template;
  return [
    !names(ref, 'parent') && '`- ref: {{parent}}`',
    !names(solution, 'commit') && '`- solution: {{commit}}`',
    !hidden.some((glob) => findPlaceholders(glob).length === 0) && '`- hidden:` with a glob of the tests',
    listCommands(template.turns).length === 0 && 'a `run` check',
  ].filter((line) => line !== false);
}

export function requireMinable(
  { suite, repository }: SuiteFiles,
  old: Split | undefined,
): { template: SuiteCase; repository: Repository } {
  refuseMixing(old, 'commits');
  const { examples: template } = suite;
  const file = shortPath(suite.file);
  if (!repository)
    throw new Failure(
      'usage',
      `${file}:1: --from-git needs a repository. Add \`repo:\` with its path to the front matter, and \`ref:\` with the id of its newest commit.`,
    );
  const missing = template ? listMissingLines(template) : ['this section'];
  if (!template || missing.length > 0)
    throw new Failure(
      'usage',
      `${file}:${template?.line ?? 1}: --from-git proves each commit with \`## Examples\`, and needs ${missing.join(', and ')}. For example:\n\n${SECTION}`,
    );
  requirePlaceholders(template, COMMIT_COLUMNS);
  return { template, repository };
}

/** No approval stands in for the flag: /build covers the code at `ref`, and this runs that of every older commit. */
export function refuseUnconsented({ setup, gates }: Suite, template: SuiteCase, dir: string): never {
  const commands = bullets([...(setup ? [setup.command] : []), ...listCommands([...template.turns, ...gates])]);
  throw new Failure(
    'usage',
    `This would run the code of past commits of ${dir}, with these commands:\n${commands}\nIf you trust that history, pass --allow-run.`,
  );
}
