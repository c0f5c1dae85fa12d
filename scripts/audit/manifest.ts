import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readDocument } from '../formats/document.ts';
import { error, type FileFinding, type Loaded } from '../formats/finding.ts';
import { parsePluginJson } from '../formats/plugin.ts';
import { type Keys, parseYaml } from '../formats/yaml.ts';
import { isMapping } from '../lint/subagent.ts';

interface PathKey {
  pattern: RegExp;
  example: string;
  /** What it may hold besides paths. */
  allows?: (value: unknown) => boolean;
}

const anything = (): boolean => true;

/** The keys of a plugin.json, or of a marketplace's entry, that name files. */
const PATH_KEYS: Record<string, PathKey> = {
  agents: { pattern: /^\.\/.*\.md$/, example: '["./agents/reviewer.md"]' },
  skills: { pattern: /^\.(\/|$)/, example: '"./skills"' },
  commands: { pattern: /^\.\//, example: '"./commands"', allows: isMapping },
  hooks: { pattern: /^\.\/.*\.json$/, example: '"./config/hooks.json"', allows: anything },
  mcpServers: { pattern: /^(\.\/|https?:)/, example: '"./.mcp.json"', allows: anything },
  lspServers: { pattern: /^\.\//, example: '"./.lsp.json"', allows: anything },
  outputStyles: { pattern: /^\.\//, example: '"./styles"', allows: anything },
};

export function listPaths({ data }: Keys, key: string): string[] {
  return [data[key]].flat().filter((path) => typeof path === 'string');
}

/** Reads a plugin.json or a marketplace.json. */
export function readManifest(file: string): Loaded<Keys> {
  const { value: text, findings } = readDocument(file);
  if (text === undefined) return { findings };
  const { value: data, findings: faults } = parsePluginJson(file, text);
  if (!data)
    return {
      findings: faults.map((fault) => ({ ...fault, message: `Claude Code loads nothing from here. ${fault.message}` })),
    };
  // JSON is YAML too, and that parser knows the line of each key.
  const placeOf: Keys['placeOf'] = (...path) =>
    parseYaml(file, text, false).value?.placeOf(...path) ?? { file, line: 1 };
  return { value: { data, placeOf }, findings: [] };
}

export function rejectPlugin({ placeOf }: Keys, key: string, cause: string): FileFinding {
  return error(placeOf(key), 'manifest', `Claude Code loads nothing of this plugin. ${cause}`);
}

/** Any one of these faults makes Claude Code skip the whole plugin. */
export function checkManifest(keys: Keys): FileFinding[] {
  const { name, version = '' } = keys.data;
  const paths = Object.entries(PATH_KEYS).flatMap(([key, { pattern, example, allows }]) => {
    const value = keys.data[key];
    const fits = (item: unknown): boolean => (typeof item === 'string' ? pattern.test(item) : Boolean(allows?.(value)));
    const wrong = value === undefined ? undefined : [value].flat().find((item) => !fits(item));
    const cause = `\`${key}\` cannot hold ${JSON.stringify(wrong)}. Write it like ${example}, or remove the key.`;
    return wrong === undefined ? [] : [rejectPlugin(keys, key, cause)];
  });
  return [
    ...(typeof name === 'string' && /^[^ ]+$/.test(name)
      ? []
      : [rejectPlugin(keys, 'name', 'Give it a `name` without spaces.')]),
    ...(typeof version === 'string' ? [] : [rejectPlugin(keys, 'version', 'Put the `version` in quotes.')]),
    ...paths,
  ];
}

/** Claude Code skips such a path, and loads the rest. */
export function missingPaths(keys: Keys, root: string): FileFinding[] {
  return ['agents', 'skills', 'commands'].flatMap((key) =>
    listPaths(keys, key)
      .filter((path) => !existsSync(resolve(root, path)))
      .map((path) =>
        error(keys.placeOf(key), 'manifest', `There is no ${path}, so nothing loads from it. Fix or remove the path.`),
      ),
  );
}
