import { onTestFinished } from 'vitest';
import { openSandbox } from './sandbox.ts';

/** A sandbox that goes away with the test. A concurrent test passes its context, since no test is the current one. */
export async function sandbox(options?, context = { onTestFinished }) {
  const box = await openSandbox(options);
  context.onTestFinished(box.close);
  return box;
}
