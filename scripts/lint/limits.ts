import type { LoadedAgent } from '../agent/load.ts';
import { error, type FileFinding, warning } from '../formats/finding.ts';
import type { FrontMatter } from '../formats/front-matter.ts';
import { findScopeFix, readFieldScope } from '../formats/limit-scopes.ts';
import { nameOnHost } from '../formats/mocks.ts';
import { splitToolRule } from '../formats/tool-rules.ts';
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

/** A denied field that the tool does not have would never match. The tool's mock says which it has. */
export function deniedFieldsExist({ source: { definition }, suite }: LoadedAgent): FileFinding[] {
  const tools = Object.entries(suite.mocks ?? {}).flatMap(([server, mock]) =>
    mock.tools.map((tool) => [nameOnHost(server, tool.name), Object.keys(tool.inputSchema?.properties ?? {})] as const),
  );
  return (toList(definition.data.disallowedTools) ?? []).flatMap((rule) => {
    const { name, scope = '' } = splitToolRule(rule);
    const field = readFieldScope(name, scope)?.field;
    const [, fields = []] = tools.find(([tool]) => tool === name) ?? [];
    if (!field || fields.length === 0 || fields.includes(field)) return [];
    const message = `${rule} never applies, since the tool has no top-level field ${field}. Name one of ${fields.join(', ')}.`;
    return error(definition.placeOf('disallowedTools'), 'unknown-scope', message);
  });
}
