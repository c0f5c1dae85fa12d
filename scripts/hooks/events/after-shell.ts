import { failClosed } from '../protocol.ts';
import { readHookContext } from '../site.ts';
import { sweep } from '../sweep.ts';

failClosed((event) => sweep(readHookContext(event), event));
