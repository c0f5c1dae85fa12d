import { nudge } from '../nudge.ts';
import { failOpen } from '../protocol.ts';
import { siteOf } from '../site.ts';

failOpen((event) => nudge(siteOf(event), event));
