import { readHookContext } from '../context.ts';
import { failClosed } from '../protocol.ts';
import { decideTyped } from '../typed.ts';

failClosed((event) => decideTyped(readHookContext(event), event));
