import { type Command, Option } from 'commander';
import { HOSTS } from '../workspace/hosts.ts';
import { CONFLICTS, DEFAULTS, RANGES } from '../workspace/options.ts';
import type { Answer } from './answer.ts';
import { idList, parseShard, repeated, within } from './options.ts';

/** The flags of every command that runs trials. */
function withRunOptions(command: Command): Command {
  return command
    .addOption(new Option('--backend <name>', 'the CLI that runs the agent').choices(HOSTS).default(DEFAULTS.backend))
    .option('--concurrency <n>', 'model calls at a time', within(RANGES.concurrency), DEFAULTS.concurrency)
    .option('--judge-model <name>', "the judge's model (default: sonnet)")
    .option('--user-model <name>', 'the model that plays a simulated user (default: sonnet)')
    .option('--max-cost <usd>', 'stop starting calls once this much is spent', within(RANGES.maxCost), DEFAULTS.maxCost)
    .option('--timeout <seconds>', 'time limit for one turn', within(RANGES.timeout), DEFAULTS.timeout)
    .option('--allow-run', 'start MCP servers that have no mock, and run checks and hooks that were not approved')
    .option('--no-sandbox', 'let shell commands and run checks run as you, unconfined');
}

export function addEvaluationCommands(program: Command, print: (answer: Answer) => void): void {
  const evaluate =
    (method: 'validate' | 'compare' | 'tune') =>
    async (name: string | undefined, flags: object): Promise<void> =>
      print(await (await import('./commands/evaluate.ts')).evaluate(method, name, flags));
  const practice = new Option('--practice', 'run the practice rows and list the wrong answers; changes no verdict');
  const shard = new Option('--shard <k/n>', 'run only part K of N of the cases and exam rows').argParser(parseShard);
  withRunOptions(program.command('validate [name]'))
    .description('run the suite and the exam against the real agent, and give a verdict')
    .option('--all', 'every built agent, within one budget, in one table')
    .option('--trials <n>', "trials of each case (default: the suite's)", within(RANGES.trials))
    .option('--case <id>', 'only this case; repeat it, or give a comma list', idList)
    .option('--model <name>', "the agent's model")
    .option('--no-baseline', 'skip the comparison with the baseline')
    .option('--no-exam', 'run the suite and the triggers, and leave the exam for later')
    .option('--fresh', 'run new trials, which add to the stored ones')
    .addOption(practice.conflicts(CONFLICTS.practice))
    .addOption(shard.conflicts(CONFLICTS.shard))
    .option('--junit <file>', 'also write the results as JUnit XML')
    .option('--base <revision>', 'say what was fixed, broken and weakened since that git revision')
    .option('--summary <file>', 'also write Markdown for a pull request')
    .option('--dry-run', 'print the calls planned, and make none')
    .action(evaluate('validate'));

  withRunOptions(program.command('compare [name]'))
    .description('say whether other versions are better or worse, on the suite and the practice rows')
    .option('--all', 'every built agent, in one table; without --with, against the model that each was tested on')
    .option(
      '--with <variant>',
      'model:NAME, shipped, tested, baseline, git:REVISION, file:PATH or without:PART; may be repeated',
      repeated,
    )
    .option('--ablate', 'compare without each section and each skill in turn')
    .option('--summary <file>', 'also write Markdown for a pull request')
    .option('--fail-if-worse', 'exit 1 when the current version is worse than another, or alone breaks a gate')
    .option('--dry-run', 'print the calls planned, and make none')
    .action(evaluate('compare'));

  withRunOptions(program.command('tune <name>'))
    .description("look for better wording, from the agent's wrong answers on the practice rows")
    .option('--rounds <n>', 'proposals to try', within(RANGES.rounds), DEFAULTS.rounds)
    .option('--proposer-model <name>', 'the model that proposes edits (default: opus)')
    .option('--apply', 'write the edits that helped, and back up the earlier text')
    .action(evaluate('tune'));

  program
    .command('review <name>')
    .description("mark the exam's replies good or bad, on a page or in a spreadsheet, to correct the judge")
    .option('--practice', "mark the practice rows' replies, which the judge learns from")
    .addOption(new Option('--real', 'mark the conversations in which the installed agent ran').conflicts('practice'))
    .addOption(new Option('--suite', "overrule the suite's `judge:` checks").conflicts(['practice', 'real']))
    .option('--since <age>', 'with --real, only the runs of the last days, such as 14d')
    .option('--judge', "with --real, send the runs to the judge for the gates' judge: checks")
    .option(
      '--max-cost <usd>',
      `with --judge, stop starting calls once this much is spent (default: ${DEFAULTS.maxCost})`,
      within(RANGES.maxCost),
    )
    .option('--no-page', 'with --real, only say what the records show')
    .option('--export <file>', 'write the replies to a CSV or XLSX file, and open no page')
    .addOption(new Option('--import <file>', 'take the marks from that file; only the user may').conflicts('export'))
    .addOption(
      new Option('--backend <name>', "the CLI that gave the replies (default: the brief's first)").choices(HOSTS),
    )
    .option('--model <name>', "the agent's model (default: as in the last verdict)")
    .option('--judge-model <name>', "the judge's model (default: as in the last verdict; with --real, sonnet)")
    .action(async (name, flags) => print(await (await import('./commands/review.ts')).review(name, flags)));
}
