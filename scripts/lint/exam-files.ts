// Each row's file must be at hand, and the agent must be able to open it. Findings count files, and name none.
import { join } from 'node:path';
import type { Design } from '../agent/load.ts';
import { hasShell } from '../backends/sandbox.ts';
import { createPathMatcher } from '../checks/paths.ts';
import { type Examples, findPracticeLines, type Row } from '../dataset/examples.ts';
import { findRowFile, isTrialPath } from '../dataset/files/row-file.ts';
import { isStored, RESTORE_FILES } from '../dataset/files/store.ts';
import { FILE_ID, type RowFile } from '../dataset/files/types.ts';
import { hasKind } from '../dataset/rows.ts';
import { error, type FileFinding, type Place, warning } from '../formats/finding.ts';
import { fillText, RowError } from '../formats/placeholders.ts';
import { isScoped, toolName } from '../formats/tools.ts';
import { type Agent, HELD_OUT, PRACTICE } from '../workspace/agent.ts';
import { count } from '../workspace/text.ts';

function findEditedRows(agent: Agent, examples: Examples): FileFinding[] {
  const lacksFile = (row: Row): boolean => !isTrialPath(findRowFile(row, examples.files)?.path ?? '');
  if (!examples.practice.some(lacksFile)) return [];
  const [line = 1] = findPracticeLines(agent, examples, lacksFile);
  const message = `This row has no file that a trial can get. Put its "${examples.files?.column}" and "${FILE_ID}" back, or delete it. New files are added with \`agentspawn examples\`.`;
  return [error({ file: join(agent.dir, PRACTICE), line }, 'row-file', message)];
}

function findLostFiles(agent: Agent, files: RowFile[]): FileFinding[] {
  const lost = files.filter(({ hash, textHash = hash }) => !isStored(agent, hash) || !isStored(agent, textHash));
  const message = `The stored file is missing for ${count(lost.length, 'row')}. ${RESTORE_FILES}`;
  return lost.length > 0 ? [error({ file: join(agent.dir, HELD_OUT), line: 1 }, 'row-file', message)] : [];
}

/** A scope that starts from the root or the home folder may or may not reach a trial's, so it is given the benefit. */
function allowsReading(rule: string, path: string): boolean {
  if (toolName(rule) !== 'Read') return false;
  const scope = rule.slice('Read('.length, -1).trim();
  if (!isScoped(rule) || /^(\/\/|~|\$)/.test(scope)) return true;
  return createPathMatcher(scope.includes('/') ? scope.replace(/^\//, '') : `**/${scope}`)(path);
}

function findClosedFiles({ brief }: Design, files: RowFile[], place: Place): FileFinding[] {
  if (hasShell(brief.tools)) return [];
  const closed = files.filter(({ path }) => !brief.tools.some((rule) => allowsReading(rule, path)));
  const message = `The agent has no tool that can open the file of ${count(closed.length, 'row')}. Add \`Read\` to \`tools\`, with no narrower scope.`;
  return closed.length > 0 ? [error(place, 'cannot-read-file', message)] : [];
}

function listBlockPaths({ suite }: Design, row: Row): string[] {
  try {
    return Object.keys(suite.examples?.files ?? {}).map((path) => fillText(path, row));
  } catch (cause) {
    // The rule about unknown columns reports that.
    if (cause instanceof RowError) return [];
    throw cause;
  }
}

function findClashes(design: Design, rows: Row[], place: Place): FileFinding[] {
  const fixture = new Set(design.fixture.files);
  const { length } = rows.filter((row) => {
    const path = findRowFile(row, design.examples?.files)?.path ?? '';
    return fixture.has(path) || listBlockPaths(design, row).includes(path);
  });
  const message = `In ${count(length, 'row')}, the fixture or a \`file=\` block has the path of the row's own file. Remove it: each trial gets its row's file without being asked.`;
  return length > 0 ? [error(place, 'row-file', message)] : [];
}

function findBlindJudge({ suite, examples }: Design, files: RowFile[], place: Place): FileFinding[] {
  if (!suite.examples || examples?.label !== undefined || !hasKind(suite.examples, 'judge', 'expect')) return [];
  const { length } = files.filter(({ textHash }) => !textHash);
  const message = `The judge is shown a file's text, and an image or a scan has none (${count(length, 'row')}). It cannot tell whether those answers are true. Split a table with the right answers, with --files and --label.`;
  return length > 0 ? [warning(place, 'judge-cannot-see', message)] : [];
}

export function lintRowFiles(agent: Agent, design: Design, toolsPlace: Place): FileFinding[] {
  const { suite, examples } = design;
  if (!examples?.files) return [];
  const rows = [...examples.heldOut, ...examples.practice];
  const files = rows.flatMap((row) => findRowFile(row, examples.files) ?? []);
  const place = { file: suite.file, line: suite.examples?.line ?? 1 };
  return [
    ...findEditedRows(agent, examples),
    ...findLostFiles(agent, files),
    ...findClosedFiles(design, files, toolsPlace),
    ...findClashes(design, rows, place),
    ...findBlindJudge(design, files, place),
  ];
}
