export interface CheckOutcome {
  passed: boolean;
  /** What came instead. */
  reason?: string;
  /** For a field that is wrong: the right value, and the reply's if it had the field. */
  expected?: string;
  got?: string;
  /** A `file … lacks` whose glob matched no file. */
  matchedNothing?: boolean;
  /** It neither passed nor failed, since a shell line may or may not have run the command that it limits. */
  isUndecided?: boolean;
}
