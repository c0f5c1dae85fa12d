import { openQuote } from '../shell/quotes.ts';
import { shellWord } from '../workspace/text.ts';
import { locateOwnFile, type Places, staysInside } from './own-files.ts';
import { onlyReadsOwnFiles } from './reading.ts';

type Input = Record<string, string | undefined>;

/** Without a decision, the call needs the user's permission, as it does in the root. */
export interface Correction {
  permissionDecision?: 'allow';
  updatedInput: Input;
}

function correctPath(tool: string, input: Input, places: Places): Correction | undefined {
  const { pattern = '' } = input;
  if (tool === 'Glob' && !staysInside(pattern)) return undefined;
  const isInPattern = tool === 'Glob' && (!input.path || /^[/~]/.test(pattern));
  const key = isInPattern ? 'pattern' : tool === 'Read' ? 'file_path' : 'path';
  const path = input[key] && locateOwnFile(input[key], places);
  return path ? { permissionDecision: 'allow', updatedInput: { ...input, [key]: path } } : undefined;
}

/** The path becomes absolute, so that it stays right after a `cd` in the same line. */
function correctCommand(input: Input, places: Places): Correction | undefined {
  const { command: typed = '' } = input;
  const root = shellWord(places.root);
  const names = places.folders.map((folder) => folder.replaceAll('.', '\\.')).join('|');
  const mention = new RegExp(`(?<=(?:^|[\\s=<(])["']?)(?:\\./)?(${names})(?![\\w.-])`, 'g');
  const command = typed.replace(mention, (_, folder: string, offset: number) => {
    const quote = root === places.root ? '' : openQuote(typed.slice(0, offset));
    return `${quote}${root}${quote}/${folder}`;
  });
  const updatedInput = { ...input, command };
  if (onlyReadsOwnFiles(command, places)) return { permissionDecision: 'allow', updatedInput };
  return command === typed ? undefined : { updatedInput };
}

/** Nothing for a call that names none of the agent's files. */
export function correctCall(tool: string, input: Input, places: Places): Correction | undefined {
  return tool === 'Bash' ? correctCommand(input, places) : correctPath(tool, input, places);
}
