import { Failure } from '../workspace/failure.ts';
import { shortPath } from '../workspace/paths.ts';

export interface FileFinding {
  file: string;
  line: number;
  severity: 'error' | 'warning';
  rule: string;
  /** The cause, then the fix. */
  message: string;
}

/** What a reader gives back. A value may come with errors, so that later checks can still report theirs. */
export interface Loaded<T> {
  value?: T;
  findings: FileFinding[];
}

export interface Place {
  file: string;
  line: number;
}

export function error({ file, line }: Place, rule: string, message: string): FileFinding {
  return { file, line, severity: 'error', rule, message };
}

export function warning(place: Place, rule: string, message: string): FileFinding {
  return { ...error(place, rule, message), severity: 'warning' };
}

export function isError(finding: FileFinding): boolean {
  return finding.severity === 'error';
}

export function worstFirst(findings: FileFinding[]): FileFinding[] {
  return findings.toSorted(
    (a, b) => Number(isError(b)) - Number(isError(a)) || a.file.localeCompare(b.file) || a.line - b.line,
  );
}

export function describeFinding({ file, line, severity, rule, message }: FileFinding): string {
  return `${shortPath(file)}:${line}: ${severity}: ${message} [${rule}]`;
}

/** The value, or a failure that lists every error. */
export function requireValid<T>({ value, findings }: Loaded<T>, kind: Failure['kind'] = 'usage'): T {
  const errors = worstFirst(findings.filter(isError));
  if (value !== undefined && errors.length === 0) return value;
  throw new Failure(kind, errors.map(describeFinding).join('\n'), { findings: errors });
}
