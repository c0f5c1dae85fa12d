import { createInterface } from 'node:readline/promises';
import { run } from '../backends/process.ts';
import { Failure } from '../workspace/failure.ts';
import { note } from './answer.ts';

export const DEFAULT_COMMAND = 'claude';

async function hasAlias(name: string): Promise<boolean> {
  const { code } = await run([process.env.SHELL || '/bin/sh', '-i', '-c', `alias ${name}`], { timeoutMs: 5000 });
  return code === 0;
}

/** Asks, on a terminal, what a launcher should run. */
export async function chooseCommand(): Promise<string> {
  const offers = [
    [DEFAULT_COMMAND, 'the default'],
    ['claude --dangerously-skip-permissions', 'runs every tool without asking'],
    ...((await hasAlias('yolo')) ? [['yolo', 'your alias']] : []),
  ];
  const lines = [...offers.map(([command, remark]) => `${command} (${remark})`), 'a command of your own'];
  note(['What should it run?', ...lines.map((line, index) => `  ${index + 1}) ${line}`)].join('\n'));
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new AbortController();
  terminal.on('close', () => closed.abort());
  const ask = async (question: string): Promise<string> => (await terminal.question(question, closed)).trim();
  try {
    for (;;) {
      const choice = Number((await ask(`Choose 1 to ${lines.length} [1]: `)) || 1);
      const command = choice === lines.length ? await ask('Command: ') : offers[choice - 1]?.[0];
      if (command) return command;
    }
  } catch {
    throw new Failure('no', '\nNo launcher was made.');
  } finally {
    terminal.close();
  }
}
