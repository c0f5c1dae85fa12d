import { execFileSync } from 'node:child_process';
import { SHELL_MARK } from './marks.ts';
import { callersInShell } from './shell-calls.ts';

/** The processes above `pid`, nearest first. Empty where there is no `ps`. */
function ancestorsOf(pid: number): number[] {
  try {
    const rows = execFileSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid='], { encoding: 'utf8', stdio: 'pipe' });
    const parents = new Map(rows.split('\n').map((row) => row.trim().split(/\s+/).map(Number) as [number, number]));
    const ancestors: number[] = [];
    for (let at = parents.get(pid); at && !ancestors.includes(at); at = parents.get(at)) ancestors.push(at);
    return ancestors;
  } catch {
    return [];
  }
}

/** Whether a model's shell call started `pid`. The process tree still tells when the environment was cleared. */
export function startedByModel(pid: number): boolean {
  if (process.env[SHELL_MARK]) return true;
  const callers = callersInShell();
  return callers.length > 0 && ancestorsOf(pid).some((ancestor) => callers.includes(ancestor));
}

export function insideConversation(): boolean {
  return Boolean(process.env.CLAUDECODE) || startedByModel(process.pid);
}
