// Proves a commit as the case that the exam will make of it.
import { join } from 'node:path';
import type { SuiteFiles } from '../agent/load.ts';
import { listUnusableFiles } from '../agent/repository.ts';
import { COMMIT_COLUMNS, COMMIT_INPUT, type CommitRow } from '../dataset/commit-rows.ts';
import { toRowCase } from '../dataset/rows.ts';
import { type Proof, proveCase, rememberProof } from '../evals/grade/proof.ts';
import { COMMAND_VERSION } from '../evals/policy/grades.ts';
import { openCaseSource, toRowCases } from '../evals/prepare/cases.ts';
import type { Executor } from '../evals/run/executor.ts';
import { BlobStore } from '../evals/store/blobs.ts';
import { ProofStore } from '../evals/store/proofs.ts';
import type { Case } from '../evals/types.ts';
import type { SuiteCase } from '../formats/suite.ts';
import { openMemory } from '../history/memory.ts';
import { type CommitProof, type CommitProver, proveTwice } from '../history/mine.ts';
import { extractCause, type SkipCause, type SkipCode } from '../history/skips.ts';
import { listCommands } from '../history/template.ts';
import type { Agent } from '../workspace/agent.ts';
import { hashFile } from '../workspace/hash.ts';
import { literal, object, optional, string } from '../workspace/shape.ts';
import type { Storage } from '../workspace/storage.ts';

const PROOF = object<CommitProof>({
  skip: optional(
    object<SkipCause>({
      code: literal<SkipCode>('passes-idle', 'fix-protected', 'unsolved', 'flaky'),
      check: optional(string),
      output: optional(string),
      cause: optional(string),
    }),
  ),
});

function toCommitProof(proof: Proof, { checks }: Case): CommitProof {
  if (proof.status === 'proved') return {};
  if (proof.status === 'passes-idle') return { skip: { code: proof.isFixProtected ? 'fix-protected' : 'passes-idle' } };
  const check = checks.find(({ args }) => args[0] === proof.command)?.text;
  const cause = proof.status === 'no-result' ? extractCause(proof, check) : undefined;
  return { skip: { code: proof.status, check, output: proof.reason, cause } };
}

export function createProver(
  agent: Agent,
  suiteFiles: SuiteFiles,
  template: SuiteCase,
  records: Storage,
  createExecutor: (blobs: BlobStore) => Executor,
): CommitProver {
  const { suite, fixture, repository } = suiteFiles;
  const memory = openMemory(agent, records, 'proofs', PROOF);
  const examples = { columns: COMMIT_COLUMNS, input: COMMIT_INPUT, practice: [], heldOut: [], modelWritten: false };
  const exam = { template, examples, goal: 0 };
  const fixtureFiles = fixture.files.map((path) => [path, hashFile(join(fixture.dir, path))]);
  // The wording of the task and the other kinds of check play no part in a proof.
  const listFacts = (row: CommitRow): unknown[] => {
    const { filled } = toRowCase(exam, row);
    const { ref, solution, hidden, files, hiddenFiles } = filled;
    const start = [ref, fixtureFiles, files, suite.setup, suite.network];
    return [
      COMMAND_VERSION,
      start,
      solution,
      hidden,
      hiddenFiles,
      listCommands(filled.turns),
      listCommands(suite.gates),
    ];
  };
  const isUnusable = (id: string): boolean => {
    const commit = repository?.commits.find(id);
    return !commit || listUnusableFiles(commit).length > 0;
  };
  return {
    recall: (row) => memory.recall(listFacts(row)),
    async prove(row, signal) {
      if ([row.parent, row.commit].some(isUnusable)) return { skip: { code: 'unusable' } };
      // A store for each commit, so that memory does not grow with the history.
      const blobs = new BlobStore(records);
      const services = { executor: createExecutor(blobs), blobs };
      const testCase = toRowCases(openCaseSource(suiteFiles, blobs), exam, [toRowCase(exam, row)], 'exam')[0] as Case;
      const proof = await proveTwice(async () =>
        toCommitProof(await proveCase(testCase, services, signal, suite.network), testCase),
      );
      signal.throwIfAborted();
      if (!proof.skip) rememberProof(testCase, new ProofStore(agent, records), suite.network);
      if (proof.skip?.code !== 'no-result') memory.remember(listFacts(row), proof);
      return proof;
    },
  };
}
