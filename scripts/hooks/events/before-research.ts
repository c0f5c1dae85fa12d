import { readHookContext } from '../context.ts';
import { nudge } from '../nudge.ts';
import { failOpen } from '../protocol.ts';

failOpen((event) => nudge(readHookContext(event), event));
