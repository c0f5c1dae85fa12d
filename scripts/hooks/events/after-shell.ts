import { readHookContext } from '../context.ts';
import { failClosed } from '../protocol.ts';
import { scan } from '../scan.ts';

failClosed((event) => scan(readHookContext(event), event));
