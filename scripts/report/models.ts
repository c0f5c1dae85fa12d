import type { Host } from '../workspace/hosts.ts';

/** The model that would answer now, against the one behind the last verdict. */
export interface ModelCheck {
  host: Host;
  tested?: string;
  now?: string;
  /** Null when that cannot be told. */
  changed: boolean | null;
  error?: string;
}

export function describeModelCheck({ host, tested, now, changed, error }: ModelCheck): string {
  if (changed === false) return `On ${host}, ${now} would answer, as it did in the tests.`;
  const command = `\`agentspawn validate --all${host === 'claude' ? '' : ` --backend ${host}`}\``;
  if (changed) return `it was tested on ${tested}, but ${now} would answer now: run ${command}`;
  const why = now ? `its verdict names no model: run ${command}` : 'that CLI is missing, or does not name its model';
  return `cannot tell whether the model on ${host} has changed: ${error ?? why}`;
}
