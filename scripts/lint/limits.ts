import type { LoadedAgent } from '../agent/load.ts';
import { error, type FileFinding, warning } from '../formats/finding.ts';
import type { FrontMatter } from '../formats/front-matter.ts';
import { findScopeFix } from '../formats/limit-scopes.ts';
import { toList } from '../formats/tools.ts';
import { listUnenforcedLimits } from '../render/unenforced.ts';

export function limitsEnforced(loaded: LoadedAgent): FileFinding[] {
  return listUnenforcedLimits(loaded).map(({ key, message }) =>
    warning(loaded.source.definition.placeOf(key), 'unenforced-limit', message),
  );
}

/** Refuses a rule in `tools` or `disallowedTools` whose scope the guard does not understand. */
export function lintScopes({ data, placeOf }: FrontMatter, key: 'tools' | 'disallowedTools'): FileFinding[] {
  return (toList(data[key]) ?? []).flatMap((rule) => {
    const fix = findScopeFix(rule, key === 'tools' ? 'allow' : 'deny');
    return fix ? error(placeOf(key), 'unknown-scope', `${rule} is not a limit that can be enforced. ${fix}`) : [];
  });
}
