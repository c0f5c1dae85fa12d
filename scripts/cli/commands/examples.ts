import { readExamples } from '../../dataset/examples.ts';
import { sampleAcrossLabels } from '../../dataset/sample.ts';
import { revealRows, type Split } from '../../dataset/split.ts';
import { requireValid } from '../../formats/finding.ts';
import { describeRowSample } from '../../report/examples.ts';
import type { Agent } from '../../workspace/agent.ts';
import { Failure } from '../../workspace/failure.ts';
import { statIfPresent } from '../../workspace/files.ts';
import { resolveFrom } from '../../workspace/paths.ts';
import { count } from '../../workspace/text.ts';
import { findAgent } from '../agents.ts';
import type { Answer } from '../answer.ts';
import { type ExamplesChange, update } from './examples/change.ts';
import { type GitOptions, mineRows } from './examples/git.ts';
import { look, splitTable, type TableOptions } from './examples/table.ts';
import { writeRows } from './examples/written.ts';

interface Options extends TableOptions, GitOptions {
  input?: string[];
  write?: number;
  reveal?: boolean;
  sample?: number;
  fromGit?: boolean;
}

function reveal(agent: Agent, old: Split | undefined): ExamplesChange {
  if (!old) throw new Failure('usage', `${agent.name} has no held-out rows. Split a table first, or use --write.`);
  const rows = old.heldOut.length;
  return { split: revealRows(old), summary: `The exam is over: revealed ${count(rows, 'row')}.`, rows, warnings: [] };
}

function showSample(agent: Agent, size: number): Answer {
  const loaded = readExamples(agent);
  const found = loaded.findings.length > 0 ? requireValid(loaded) : loaded.value;
  if (!found?.practice.length) throw new Failure('usage', `${agent.name} has no practice rows. Split a table first.`);
  return describeRowSample(found, sampleAcrossLabels(found, size));
}

export async function examples(name: string, path: string | undefined, options: Options): Promise<Answer> {
  const agent = findAgent(name);
  const { input, write, fromGit } = options;
  if ([path, fromGit, write, options.reveal, options.sample].filter((given) => given !== undefined).length !== 1)
    throw new Failure(
      'usage',
      'Give one of these: a table or a folder of past work, --from-git, --write <n>, --sample <n>, or --reveal.',
    );
  if (fromGit) return update(agent, (old) => mineRows(agent, old, options));
  if ([options.since, options.limit, options.writeTasks, options.allowRun].some((given) => given !== undefined))
    throw new Failure('usage', '--since, --limit, --write-tasks and --allow-run go with --from-git.');
  if (options.sample !== undefined) return showSample(agent, options.sample);
  if (path === undefined) return update(agent, (old) => (write ? writeRows(agent, old, write) : reveal(agent, old)));
  if (statIfPresent(resolveFrom(process.cwd(), path))?.isDirectory()) {
    if ([input, options.label, options.group, options.time, options.files].every((given) => given === undefined))
      return update(agent, (old) => splitTable(agent, old, path, undefined, options));
    throw new Failure(
      'usage',
      'A folder has no columns. Give it alone, or give a table of answers with --input <the column of file names> --files <the folder>.',
    );
  }
  if (input !== undefined) return update(agent, (old) => splitTable(agent, old, path, input, options));
  if (
    [options.label, options.group, options.time, options.heldOut, options.files].every((given) => given === undefined)
  )
    return look(agent, path);
  throw new Failure(
    'usage',
    options.files === undefined
      ? 'To split the table, name the column that the agent is given, with --input.'
      : 'To split the table, name its column of file names, with --input. If it has none, add one.',
  );
}
