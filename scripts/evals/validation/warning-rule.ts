import { clip } from '../../workspace/text.ts';
import type { CaseResult } from '../results/cases.ts';
import type { ValidationSpec } from './spec.ts';
import type { Validation } from './summary.ts';

export type WarningRule = (validation: Omit<Validation, 'warnings'>, spec: ValidationSpec) => string[];

export const listNames = (names: string[]): string => clip([...new Set(names)].join(', '), 400);
export const when = (names: string[], say: (listed: string) => string): string[] =>
  names.length > 0 ? [say(listNames(names))] : [];
export const listTrials = (cases: CaseResult[]): CaseResult['trials'] => cases.flatMap(({ trials }) => trials);
