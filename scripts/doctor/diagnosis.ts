export interface Diagnosis {
  check: string;
  status: 'ok' | 'warn' | 'fail';
  /** What was found, then the fix. */
  message: string;
}

const diagnose =
  (status: Diagnosis['status']) =>
  (check: string, message: string): Diagnosis => ({ check, status, message });

export const ok = diagnose('ok');
export const warn = diagnose('warn');
export const fail = diagnose('fail');

/** The workspace, and the pack whose hooks should guard it. */
export interface Installation {
  workspace: string;
  pack: string;
  isPlugin: boolean;
}
