import type { Split } from '../../../dataset/split.ts';
import { mineRepository } from '../../../index.ts';
import { describeMining, describeNoResult, describeTooFew, listSkipped } from '../../../report/mining.ts';
import type { Agent } from '../../../workspace/agent.ts';
import { Failure } from '../../../workspace/failure.ts';
import { invokeAs } from '../../../workspace/invocation.ts';
import { note, noteOnce } from '../../answer.ts';
import { withProgress } from '../../progress.ts';
import { interruption } from '../../signals.ts';
import type { ExamplesChange } from './change.ts';

export interface GitOptions {
  since?: string;
  limit?: number;
  heldOut?: number;
  writeTasks?: boolean;
  allowRun?: boolean;
}

export async function mineRows(agent: Agent, old: Split | undefined, options: GitOptions): Promise<ExamplesChange> {
  const mining = await withProgress(({ onWait = note, ...callbacks }) =>
    // So that what a set-up says does not break the progress bar.
    invokeAs({ folder: process.cwd(), command: 'examples', onWait }, () =>
      mineRepository(agent, old, { ...options, ...callbacks, onNotice: noteOnce, onWait, signal: interruption() }),
    ),
  );
  const { split, tried, added } = mining;
  const rows = split.practice.length + split.heldOut.length;
  const json = { rows, tried, skipped: listSkipped(mining.skipped) };
  if (mining.endedBy === 'no-result') throw new Failure('unfinished', describeNoResult(mining), json);
  if (!mining.isEnough) throw new Failure('usage', describeTooFew(mining, options.since !== undefined), json);
  const isShareUnused = options.heldOut !== undefined && Boolean(old?.heldOut.length);
  const warnings = isShareUnused ? ['--held-out applies when an exam starts. Later commits are all held out.'] : [];
  return { split, summary: describeMining(mining), rows, warnings, json: { ...json, added } };
}
