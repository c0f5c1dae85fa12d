import { failClosed } from '../protocol.ts';
import { siteOf } from '../site.ts';
import { ruleOnTyped } from '../typed.ts';

failClosed((event) => ruleOnTyped(siteOf(event), event));
