import type { LoadedAgent } from '../formats/agent.ts';
import { type Finding, warning } from '../formats/finding.ts';
import { listUnenforcedLimits } from '../render/unenforced.ts';

export function limitsEnforced(loaded: LoadedAgent): Finding[] {
  return listUnenforcedLimits(loaded).map(({ key, message }) =>
    warning(loaded.source.definition.placeOf(key), 'unenforced-limit', message),
  );
}
