import { failClosed } from '../protocol.ts';
import { siteOf } from '../site.ts';
import { sweep } from '../sweep.ts';

failClosed((event) => sweep(siteOf(event), event));
