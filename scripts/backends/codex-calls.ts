// Codex's calls in Claude Code's names, which are those that checks use.
import { resolve } from 'node:path';
import { parseObject } from '../workspace/records.ts';
import { shellWord } from '../workspace/text.ts';
import type { ToolCall } from './backend.ts';
import type { LoggedCall } from './codex-log.ts';

export type NamedCall = Pick<ToolCall, 'name' | 'input'>;

export const SHELLS = ['exec_command', 'shell_command', 'shell', 'local_shell'];
const FILE_HEADER = /^[ \t]*\*\*\* (Add|Update|Delete) File: (.+)$/m;
/** Codex applies such a command itself, and starts no shell. */
const ONLY_A_PATCH = /^\s*apply_?patch\s*<<-?\s*(['"]?)(\w+)\1\n(?:(?!\n\2\n).)*\n\2\s*$/s;

function joinLines(section: string, marks: string): string {
  const lines = section.split('\n').filter((line) => line !== '' && marks.includes(line.charAt(0)));
  return lines.map((line) => line.slice(1)).join('\n');
}

/** One call for each file that a patch names. */
function parsePatch(patch: string, cwd: string): NamedCall[] {
  const [, ...parts] = patch.split(FILE_HEADER);
  const calls: NamedCall[] = [];
  while (parts.length > 0) {
    const [action, path = '', text = ''] = parts.splice(0, 3);
    const [section = ''] = text.split(/^\*\*\* End Patch/m);
    const file_path = resolve(cwd, path.trim());
    const added = joinLines(section, '+');
    const [, movedTo] = /^\*\*\* Move to: (.+)$/m.exec(section) ?? [];
    if (action === 'Add') calls.push({ name: 'Write', input: { file_path, content: added } });
    else calls.push({ name: 'Edit', input: { file_path, old_string: joinLines(section, '-'), new_string: added } });
    if (movedTo) calls.push({ name: 'Write', input: { file_path: resolve(cwd, movedTo.trim()), content: added } });
  }
  return calls;
}

function parseCommand(command: string, more: object, cwd: string): NamedCall[] {
  const [, folder = ''] = /^\s*cd\s+['"]?([^'"&\n]+?)['"]?\s*&&/.exec(command) ?? [];
  const files = /\bapply_?patch\b/.test(command) ? parsePatch(command, resolve(cwd, folder)) : [];
  if (files.length > 0 && ONLY_A_PATCH.test(command)) return files;
  return [{ name: 'Bash', input: { command, ...more } }, ...files];
}

function parseShellCall(text: string, cwd: string): NamedCall[] {
  const args = parseObject(text);
  // Broken JSON still shows what was tried.
  if (!args) return parseCommand(text.replace(/^\s*\{\s*"\w+"\s*:\s*"/, ''), {}, cwd);
  const { cmd, command = cmd, justification, ...rest } = args;
  if (command === undefined) return [{ name: 'Bash', input: args }];
  const line = Array.isArray(command) ? command.map((word) => shellWord(String(word))).join(' ') : String(command);
  const more = justification === undefined ? rest : { ...rest, description: justification };
  return parseCommand(line, more, resolve(cwd, String(rest.workdir ?? '')));
}

export class CodexCalls {
  /** By running command, what was typed into it since the last line break. */
  private readonly typed = new Map<unknown, string>();

  constructor(private readonly cwd: string) {}

  /** Never none: a tool without a counterpart keeps its own name. */
  translate({ tool, arguments: text }: Pick<LoggedCall, 'tool' | 'arguments'>): NamedCall[] {
    if (SHELLS.includes(tool)) return parseShellCall(text, this.cwd);
    const args = parseObject(text);
    if (tool === 'apply_patch') {
      const files = parsePatch(args ? Object.values(args).join('\n') : text, this.cwd);
      return files.length > 0 ? files : [{ name: 'Edit', input: { patch: text } }];
    }
    if (tool === 'write_stdin' && args?.chars) return this.type(args.session_id, String(args.chars));
    return [{ name: tool, input: args ?? { input: text } }];
  }

  /** The running command may be a shell, so what is typed into it counts as a command, even in pieces. */
  private type(session: unknown, chars: string): NamedCall[] {
    const command = (this.typed.get(session) ?? '') + chars.replace(/\r\n?/g, '\n');
    this.typed.set(session, command.slice(command.lastIndexOf('\n') + 1));
    return parseCommand(command, { session_id: session }, this.cwd);
  }
}
