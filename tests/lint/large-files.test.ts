import { appendFileSync, statSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LARGE_BYTES } from '../../scripts/dataset/seen/pieces.ts';
import { propose } from '../../scripts/delivery/approval.ts';
import { readSnapshot, SNAPSHOT, takeSnapshot } from '../../scripts/formats/snapshot.ts';
import { readSource } from '../../scripts/formats/source.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { RULES_VERSION } from '../../scripts/lint/newer-rules.ts';
import { recordApproval } from '../../scripts/workspace/evidence.ts';
import { recordPath, writeRecord } from '../../scripts/workspace/records.ts';
import { examFiles, makeRows } from '../support/exam.ts';
import { openLab } from '../support/scratch.ts';

const MB = 2 ** 20;

/** All zeros, and sparse, so it takes no time to write. */
function putBinary(lab, path, megabytes) {
  const file = lab.put(path, '');
  truncateSync(file, megabytes * MB);
  return file;
}

test.for([
  ['film.mp4', 600, 'not-searched', 'warning'],
  ['docs/film.mp4', 600, 'too-large', 'error'],
  ['docs/manual.md', 41, 'too-large', 'error'],
])('lint names %s of %i MB', ([path, megabytes, rule, severity]) => {
  const lab = openLab({ files: examFiles() });
  const file = putBinary(lab, path, megabytes);
  expect(lintAgent(lab.agent).findings.filter((finding) => finding.file === file)).toMatchObject([{ rule, severity }]);
});

test.for([
  [undefined, 'warning'],
  [RULES_VERSION, 'error'],
])('under an approval by the rules of version %s, a page of 11 MB is a %s', ([rules, severity]) => {
  const lab = openLab();
  recordApproval(lab.agent, { ...propose(lab.agent).approval, rules });
  const file = putBinary(lab, 'docs/manual.md', 11);
  expect(lintAgent(lab.agent).findings.filter((finding) => finding.file === file)).toMatchObject([
    { rule: 'large-page', severity },
  ]);
});

test('a held-out row is found at the end of a large text that starts like a binary file', () => {
  const lab = openLab({ files: examFiles() });
  const file = putBinary(lab, 'notes/dump.txt', 1);
  appendFileSync(file, `\n${' '.repeat(LARGE_BYTES)}${makeRows('hidden', 1)[0].Message}`);
  const findings = lintAgent(lab.agent).findings.filter((finding) => finding.file === file);
  expect(findings).toMatchObject([{ rule: 'seen-rows', line: 2 }]);
});

test('the copy of what shipped leaves out a large file, and opens only while that file is unchanged', () => {
  const lab = openLab();
  const file = putBinary(lab, 'docs/map.bin', 11);
  writeRecord(lab.agent, SNAPSHOT, takeSnapshot(lab.agent, readSource(lab.agent).value));
  expect(statSync(recordPath(lab.agent, SNAPSHOT)).size).toBeLessThan(MB);
  const { files } = readSnapshot(lab.agent).source;
  expect(files.find(({ path }) => path === 'docs/map.bin').content.length).toBe(11 * MB);
  appendFileSync(file, 'changed');
  expect(readSnapshot(lab.agent)).toBeUndefined();
});
