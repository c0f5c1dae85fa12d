import type { Examples } from '../dataset/examples.ts';
import { listGivenColumns } from '../dataset/files/row-file.ts';
import { listSettingTexts } from '../formats/case-settings.ts';
import { startsPrograms } from '../formats/checks.ts';
import { error, type FileFinding, warning } from '../formats/finding.ts';
import { parseEcho } from '../formats/mock-replies.ts';
import { listReplyTexts } from '../formats/mocks.ts';
import { findPlaceholders, findUnsafePlaceholders, listGivenTexts } from '../formats/placeholders.ts';
import type { Suite, SuiteCase } from '../formats/suite.ts';
import { findColumn } from '../formats/table.ts';

export interface Exam {
  suite: Suite;
  /** The `## Examples` section. */
  template: SuiteCase;
  examples: Examples;
}

/** The columns that these texts name, in the table's spelling. */
export function listUsedColumns({ columns }: Examples, texts: string[]): string[] {
  return [...new Set(texts.flatMap(findPlaceholders).flatMap((name) => findColumn(columns, name) ?? []))];
}

function findUnknownColumns({ suite: { file }, template, examples: { columns } }: Exam): FileFinding[] {
  const checks = template.turns.flatMap((turn) => turn.checks);
  const known = columns.map((column) => `{{${column}}}`).join(', ');
  const given = [
    ...listGivenTexts({ ...template, mocks: undefined }).flatMap(findPlaceholders),
    ...listSettingTexts(template).flatMap(findPlaceholders),
    ...listReplyTexts(template.mocks)
      .flatMap(findPlaceholders)
      .filter((name) => !parseEcho(name)),
  ];
  const checked = checks.map(({ line, args }) => ({ line, names: args.flatMap(findPlaceholders) }));
  return [{ line: template.line, names: given }, ...checked].flatMap(({ line, names }) =>
    [...new Set(names)]
      .filter((name) => !findColumn(columns, name))
      .map((name) => error({ file, line }, 'column', `\`{{${name}}}\` names no column. Use one of: ${known}.`)),
  );
}

function findUnsafePlaces({ suite: { file }, template }: Exam): FileFinding[] {
  const inChecks = template.turns
    .flatMap((turn) => turn.checks)
    .flatMap((check) => findUnsafePlaceholders(check).map((message) => ({ line: check.line, message })));
  const inFiles = [template.files, template.hiddenFiles ?? {}]
    .flatMap((files) => Object.entries(files))
    .filter(([path, content]) => startsPrograms(path) && findPlaceholders(content).length > 0)
    .map(([path]) => ({
      line: template.line,
      message: `\`${path}\` can start programs, so a cell in it could run as code. Remove its placeholders.`,
    }));
  return [...inChecks, ...inFiles].map(({ line, message }) => error({ file, line }, 'unsafe-placeholder', message));
}

function findColumnsElsewhere({ suite: { file, gates, cases }, examples }: Exam): FileFinding[] {
  return [...gates, ...cases.flatMap(({ turns }) => turns)]
    .flatMap(({ checks }) => checks)
    .flatMap(({ args, line }) =>
      listUsedColumns(examples, args).map((column) =>
        warning(
          { file, line },
          'column',
          `\`{{${column}}}\` is not filled in here. Move the check to \`## Examples\`.`,
        ),
      ),
    );
}

function findUnusedInput({ suite: { file }, template, examples }: Exam): FileFinding[] {
  // A mined row's input is its commit, which the agent must not get.
  const inputs = examples.history ? ['task'] : listGivenColumns(examples);
  const given = listUsedColumns(examples, listGivenTexts(template));
  return inputs
    .filter((input) => !given.includes(input))
    .map((input) => {
      const message = `The agent is never given ${inputs.length > 1 ? 'all of ' : ''}a row's input. Put \`{{${input}}}\` in a turn or a \`file=\` block.`;
      return error({ file, line: template.line }, 'column', message);
    });
}

function findUnknownInSettings({ suite: { allowedColumns, by }, examples: { columns } }: Exam): FileFinding[] {
  return [allowedColumns, by]
    .filter((setting) => setting !== undefined)
    .flatMap(({ names, place }) =>
      names
        .filter((name) => !findColumn(columns, name))
        .map((name) => error(place, 'column', `"${name}" names no column. Use one of: ${columns.join(', ')}.`)),
    );
}

/** Where the section's placeholders stand, and what they name. */
export function lintColumns(exam: Exam): FileFinding[] {
  const unknown = findUnknownColumns(exam);
  const uses = unknown.length > 0 ? unknown : findUnusedInput(exam);
  return [...uses, ...findUnknownInSettings(exam), ...findUnsafePlaces(exam), ...findColumnsElsewhere(exam)];
}
