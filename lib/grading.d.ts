// @generated from scripts/public/grading.ts by `npm run compile`. Do not edit.
// A caller's own graders. They give figures, and change no verdict.

export interface RecordedCall {
  /** Claude Code's name for the tool, where there is one. */
  name: string;
  input: unknown;
  output: string;
  denied: boolean;
}

export interface GraderInput {
  /** The id of the case. */
  case: string;
  /** The user's last message, and the agent's reply to it. */
  input: string;
  output: string;
  /** A practice row's label, or what the case's `expect:` says of that reply. */
  expected?: string;
  /** Of all the turns. */
  calls: RecordedCall[];
  turns: { prompt: string; reply: string; calls: RecordedCall[] }[];
}

/** An object needs `passed` or `value`. */
export type GraderOutput = boolean | number | { passed?: boolean; value?: number; reason?: string };

export type GraderFunction = (trial: GraderInput) => GraderOutput | Promise<GraderOutput>;

export type CustomGrader = GraderFunction | { name: string; version?: string; grade: GraderFunction };

export interface CustomGrade {
  by: { grader: string; version?: string };
  passed?: boolean;
  value?: number;
  reason?: string;
  /** The grader threw, or returned no grade. */
  error?: string;
}

/** One conversation of the agent on a case of its suite, or on a practice row. Never one of the exam. */
export interface GradedTrial extends Omit<GraderInput, 'output'> {
  /** By the suite's own checks. */
  status: 'passed' | 'failed' | 'errored';
  /** Absent when an error cut the conversation short, or its transcript is on another machine. It then has no grades. */
  output?: string;
  grades: CustomGrade[];
}

export interface GraderFigures {
  name: string;
  passed: number;
  /** The trials that it graded. Errors are counted apart. */
  total: number;
  /** Of its values, if it gave any. */
  mean?: number;
  errors: number;
}

export interface Graded {
  trials: GradedTrial[];
  graders: GraderFigures[];
}
