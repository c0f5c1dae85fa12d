import type { LoadedAgent } from '../agent/load.ts';
import { type FileFinding, warning } from '../formats/finding.ts';
import { listUnenforcedLimits } from '../render/unenforced.ts';

export function limitsEnforced(loaded: LoadedAgent): FileFinding[] {
  return listUnenforcedLimits(loaded).map(({ key, message }) =>
    warning(loaded.source.definition.placeOf(key), 'unenforced-limit', message),
  );
}
