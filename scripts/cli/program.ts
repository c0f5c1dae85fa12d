import { Command, Option } from 'commander';
import { version } from '../../package.json';
import { PERMISSIONS } from '../backends/backend.ts';
import { BACKEND_NAMES } from '../backends/names.ts';
import { KINDS } from '../workspace/forms.ts';
import { DEFAULTS, RANGES } from '../workspace/options.ts';
import type { Answer } from './answer.ts';
import { addEvaluationCommands } from './evaluation-commands.ts';
import { groupCommands } from './help.ts';
import { between, repeated, within } from './options.ts';

/** Each command's code loads only when it runs, which keeps the others quick to start. */
export function createProgram(print: (answer: Answer) => void): Command {
  const program = new Command('agentspawn')
    .description('Builds agents, and ships them only with evidence from real runs.')
    .version(version)
    .option('--json', 'print one JSON object on stdout')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => undefined })
    .addHelpText('after', '\nExit codes: 0 fine, 1 the answer is no, 2 wrong usage or bad input, 3 could not finish.')
    .exitOverride();

  program
    .command('new <name>')
    .description('scaffold the notes, brief and suite of an agent, a skill or an instruction file')
    .addOption(new Option('--kind <kind>', 'what to build').choices(KINDS).default('agent'))
    .action(async (name, options) => print((await import('./commands/new.ts')).create(name, options)));

  program
    .command('status [name]')
    .description("show each agent's phase, next step and what needs attention")
    .option('--check', 'exit 1 on stale results, expired facts, or installs that were edited or removed')
    .option('--check-model', 'exit 1 when the model that would answer now is not the one that was tested')
    .action(async (name, options) => print(await (await import('./commands/status.ts')).status(name, options)));

  program
    .command('verify [name]')
    .description('check that the source, suite and installed files match signed, passing evidence')
    .option('--keys <file>', 'the keys to trust (default: generated-agents/trusted-keys)')
    .option('--base <revision>', "trust that revision's keys, and say what was fixed, broken and weakened since")
    .option('--summary <file>', 'also write Markdown for a pull request')
    .action(async (name, options) => print(await (await import('./commands/verify.ts')).verify(name, options)));

  program
    .command('examples <name> [table]')
    .description(
      'split a table or a folder of past work into practice rows and held-out rows; with no --input, show its columns',
    )
    .option('--input <column>', 'a column that the agent is given; may be repeated', repeated)
    .option('--label <column>', 'a column with the right answer; may be repeated', repeated)
    .addOption(
      new Option('--files <folder>', 'the folder with the files that the input column names').conflicts([
        'sample',
        'write',
        'reveal',
        'fromGit',
      ]),
    )
    .option('--group <column>', 'keep the rows of one thread or customer on one side')
    .option('--time <column>', 'hold out the newest rows, by the dates in this column')
    .option(
      '--held-out <percent>',
      'the share of new rows to hold out (default: 50, up to about 400 rows)',
      between(0, 100),
    )
    .addOption(
      new Option('--sample <n>', 'show this many practice rows, across the labels, and change nothing')
        .argParser(between(1, 200))
        .conflicts(['input', 'label', 'group', 'time', 'heldOut']),
    )
    .addOption(
      new Option('--write <n>', 'with no table, have a separate model call write this many held-out rows')
        .argParser(between(1, 1000))
        .conflicts(['input', 'label', 'group', 'time', 'heldOut', 'reveal']),
    )
    .addOption(
      new Option('--reveal', 'end the exam: all its rows become practice rows').conflicts([
        'input',
        'label',
        'group',
        'time',
        'heldOut',
      ]),
    )
    .addOption(
      new Option('--from-git', "make the rows from the past fixes in the suite's repository").conflicts([
        'input',
        'label',
        'group',
        'time',
      ]),
    )
    .option('--since <rev>', 'with --from-git, only the commits after this one')
    .option('--limit <n>', 'with --from-git, stop at this many tasks', between(1, 100_000))
    .option('--write-tasks', 'with --from-git, have a separate model call word each task')
    .option('--allow-run', "with --from-git, run the set-up and the tests of the repository's past commits")
    .action(async (name, table, options) =>
      print(await (await import('./commands/examples.ts')).examples(name, table, options)),
    );

  program
    .command('mock <name> <server>')
    .description("list an MCP server's tools, calling none, and write the mock that stands in for it in trials")
    .action(async (name, server) => print(await (await import('./commands/mock.ts')).mock(name, server)));

  program
    .command('replay <file>', { hidden: true })
    .description('serve a mock on stdio; a trial starts this in place of the real server')
    .action(async (file) => (await import('../mocks/serve.ts')).serveMock(file));

  program
    .command('lint <name-or-path>')
    .description("check an agent's brief, suite and files")
    .action(async (target) => print((await import('./commands/lint.ts')).lint(target)));

  program
    .command('approve [name]')
    .description('approve the brief and suite from a terminal, as /build does')
    .option('--dry-run', 'check them, and record nothing')
    .action(async (name, options) => print((await import('./commands/approve.ts')).approve(name, options)));

  addEvaluationCommands(program, print);

  program
    .command('deliver [name]')
    .description('install an agent that passed')
    .option('--dry-run', 'show the plan, and write nothing')
    .option('--force', 'replace conflicting files, and keep a backup of each')
    .action(async (name, options) => print(await (await import('./commands/deliver.ts')).deliver(name, options)));

  program
    .command('uninstall <name>')
    .description('remove what was delivered, except files that were edited since')
    .option('--dry-run', 'show the plan, and remove nothing')
    .action(async (name, options) => print(await (await import('./commands/deliver.ts')).uninstall(name, options)));

  program
    .command('restore [path...]')
    .description('list the files that a gate moved aside, or put them back')
    .option('--all', 'put back every file, unless another is now at its path')
    .action(async (paths, options) => print((await import('./commands/restore.ts')).restore(paths, options)));

  program
    .command('audit [path...]')
    .description("find problems in existing agents and skills (default: this project's and your own)")
    .action(async (paths) => print((await import('./commands/audit.ts')).audit(paths)));

  program
    .command('import <path>')
    .description(
      'copy an existing agent, skill, plugin or CLAUDE.md into the workspace, or add existing tests to a suite',
    )
    .option('--name <name>', 'its name here (default: from the file)')
    .option(
      '--into <name>',
      'add skill-creator, promptfoo or `claude plugin eval` tests to this suite, or give it this CLAUDE.md',
    )
    .option('--at <revision>', 'take a CLAUDE.md, AGENTS.md or GEMINI.md as it stood at this commit')
    .action(async (path, options) => print(await (await import('./commands/import.ts')).importPath(path, options)));

  program
    .command('regress <name>')
    .description('add a mistake to the suite, as a regression case')
    .option('--prompt <text>', 'what the agent was asked; with - it comes from stdin')
    .option('--from <conversation>', 'a Claude Code transcript, its session id, or the folder in which it ran')
    .option('--turn <n>', 'the turn of that conversation (default: the last)', between(1, 100_000))
    .option('--judge <statement>', 'what a right answer does; may be repeated', repeated)
    .option('--check <check>', 'any check of the suite; may be repeated', repeated)
    .option('--id <id>', "the case's id")
    .option('--dry-run', 'show the case, and add nothing')
    .action(async (name, options) => print(await (await import('./commands/regress.ts')).regress(name, options)));

  program
    .command('run <agent> [prompt]')
    .description('run a delivered agent, or an agent file, once; with - the prompt comes from stdin')
    .addOption(new Option('--backend <name>', 'the CLI that runs it').choices(BACKEND_NAMES))
    .addOption(
      new Option('--permission <level>', 'the most that the agent may do (default: safe-edit)').choices(PERMISSIONS),
    )
    .option('--model <name>', 'its model')
    .option('--cwd <dir>', 'the folder that it works in', '.')
    .option('--session <id>', 'remember this turn, and continue from earlier turns with this id')
    .addOption(
      new Option('--each <table>', 'answer every row of a table, or every file of a folder').conflicts('session'),
    )
    .option('--files <dir>', "with --each: the folder with the files that the table's rows name")
    .option('--prompt <template>', 'with --each: the prompt, with {{column}} placeholders (default: as in the exam)')
    .option('--out <file>', 'with --each: the CSV or XLSX file to write')
    .option('--concurrency <n>', 'with --each: rows at a time (default: 4)', within(RANGES.concurrency))
    .option(
      '--max-cost <usd>',
      'with --each: stop starting rows once this much is spent',
      within(RANGES.maxCost),
      DEFAULTS.maxCost,
    )
    .option('--timeout <seconds>', 'time limit for the run (default: 300)', within(RANGES.timeout))
    .action(async (agent, prompt, options) =>
      print(await (await import('./commands/run.ts')).run(agent, prompt, options)),
    );

  program
    .command('mcp')
    .description('serve agents to an MCP client on stdio')
    .option('--print-config <client>', 'print the set-up for cursor, claude-desktop, claude-code, codex or gemini')
    .action(async ({ printConfig }) => {
      if (printConfig) print((await import('./commands/print-config.ts')).printConfig(printConfig));
      else await (await import('./commands/mcp.ts')).mcp();
    });

  program
    .command('launcher <app-name> <dir>')
    .description('make a Dock or menu launcher that opens a terminal in a folder')
    .option('--cmd <command>', 'what it runs (default: ask, or else claude)')
    .option('--icon-text <text>', "the icon's letters (default: the name's initials)")
    .option('--dest <dir>', 'where it goes (default: your applications folder)')
    .option('--no-icon', 'draw no icon')
    .option('-y, --yes', 'ask nothing')
    .option('--terminal <name>', 'iterm, ghostty or terminal on macOS, a program on Linux (default: auto)')
    .addOption(new Option('--platform <name>', 'build for this system').choices(['macos', 'linux']))
    .option('--force', 'replace something else of that name, and keep a backup')
    .action(async (name, dir, options) =>
      print(await (await import('./commands/launcher.ts')).launcher(name, dir, options)),
    );

  program
    .command('init <dir>')
    .description('make a workspace from the installed package, or update one')
    .option('--force', 'replace conflicting files, and keep a backup of each')
    .action(async (dir, options) => print(await (await import('./commands/init.ts')).init(dir, options)));

  program
    .command('doctor')
    .description('check the set-up, and prove that the gates block')
    .action(async () => print(await (await import('./commands/doctor.ts')).doctor()));

  return groupCommands(program);
}
