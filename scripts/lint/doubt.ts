import type { Brief } from '../formats/brief.ts';
import type { Check } from '../formats/checks.ts';
import { error, warning } from '../formats/finding.ts';

interface Doubt {
  report: typeof error;
  message: string;
}

interface Context {
  kind: Check['kind'];
  position: number;
  brief?: Brief;
}

/** Looks at one literal of a check. */
export type LiteralRule = (value: string, context: Context) => Doubt | undefined;

export const refuse = (message: string): Doubt => ({ report: error, message });
export const warn = (message: string): Doubt => ({ report: warning, message });
