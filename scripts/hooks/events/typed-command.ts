import { failClosed } from '../protocol.ts';
import { readHookContext } from '../site.ts';
import { ruleOnTyped } from '../typed.ts';

failClosed((event) => ruleOnTyped(readHookContext(event), event));
