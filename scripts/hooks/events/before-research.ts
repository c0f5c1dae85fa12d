import { nudge } from '../nudge.ts';
import { failOpen } from '../protocol.ts';
import { readHookContext } from '../site.ts';

failOpen((event) => nudge(readHookContext(event), event));
