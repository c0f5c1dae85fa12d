import { onTestFinished } from 'vitest';
import { openSandbox } from './sandbox.ts';

/** A sandbox that goes away with the test. */
export async function sandbox(options?) {
  const box = await openSandbox(options);
  onTestFinished(box.close);
  return box;
}
