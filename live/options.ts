import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command, InvalidArgumentError } from 'commander';
import { DEFAULT_MODEL } from './model.ts';

const EXAMPLE = fileURLToPath(new URL('message-router', import.meta.url));

export interface Options {
  model: string;
  agent: string;
  serve: boolean;
  port: number;
  maxTokens: number;
}

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** Throws a CommanderError once it has printed the help or a mistake. */
export function parseOptions(args: string[], cwd: string): Options {
  return new Command('npm run live --')
    .description('Validates and delivers an agent in a scratch folder, with a small model on this machine.')
    .option('--model <name>', 'a SmolLM2 Instruct model on the hub, or any .gguf file', DEFAULT_MODEL)
    .option('--agent <dir>', "an agent's folder", (dir) => resolve(cwd, dir), EXAMPLE)
    .option('--serve', 'only start the server, and print the variables to export', false)
    .option('--port <n>', 'the port on 127.0.0.1; 0 takes a free one', wholeNumber(0, 65_535), 0)
    .option('--max-tokens <n>', 'the longest reply', wholeNumber(1, 8192), 64)
    .exitOverride()
    .parse(args, { from: 'user' })
    .opts<Options>();
}
