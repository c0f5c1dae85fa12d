export const EXIT = { fine: 0, no: 1, usage: 2, unfinished: 3 } as const;

export type ExitKind = keyof typeof EXIT;

/** An expected way for a command to end badly. The message says what was found and what to do next. */
export class Failure extends Error {
  constructor(
    readonly kind: Exclude<ExitKind, 'fine'>,
    message: string,
    /** Extra keys for `--json`. */
    readonly details: object = {},
  ) {
    super(message);
  }
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}
