import { openWorkspace } from '../../index.ts';
import type { VerifyParams } from '../../public/workspace.ts';
import { type Answer, note, noteOnce, toAnswer } from '../answer.ts';

export async function verify(name: string | undefined, flags: VerifyParams): Promise<Answer> {
  return toAnswer(await openWorkspace('.').verify(name, { ...flags, onNotice: noteOnce, onWait: note }));
}
