import type { Command } from 'commander';

/** The commands by the user's job, each in the order in which they are used. */
const JOBS: Record<string, string[]> = {
  'Set up:': ['init', 'doctor', 'launcher'],
  'Build an agent:': ['new', 'import', 'examples', 'mock', 'lint', 'approve'],
  'Test and improve it:': ['validate', 'compare', 'tune', 'review', 'regress'],
  'Install and use it:': ['deliver', 'run', 'mcp', 'uninstall'],
  'Look after your agents:': ['status', 'verify', 'audit', 'restore'],
};

/** Commander lists groups and commands in the order in which they were added, so they are sorted here. */
export function groupCommands(program: Command): Command {
  const order = Object.values(JOBS).flat();
  const place = (command: Command): number => order.indexOf(command.name()) + 1 || order.length + 1;
  for (const command of program.commands) {
    const [heading] = Object.entries(JOBS).find(([, names]) => names.includes(command.name())) ?? [];
    if (heading) command.helpGroup(heading);
  }
  (program.commands as Command[]).sort((a, b) => place(a) - place(b));
  return program.commandsGroup('Help:').helpCommand(true);
}
