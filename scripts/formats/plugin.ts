// Reads the manifests of a plugin that agents are delivered into.
import { basename, join } from 'node:path';
import type { Agent } from '../workspace/agent.ts';
import { errorMessage } from '../workspace/failure.ts';
import { readText } from '../workspace/files.ts';
import { resolveFrom } from '../workspace/paths.ts';
import { PLUGIN_MANIFEST } from '../workspace/plugin.ts';
import { error, type Loaded } from './finding.ts';

export type Manifest = Record<string, unknown>;

/** The name goes into hooks and patterns, and before a colon. */
const PLUGIN_NAME = /^[A-Za-z0-9][\w.-]*$/;

/** A plugin.json or a marketplace.json. */
export function parsePluginJson(file: string, text: string): Loaded<Manifest> {
  const refuse = (line: number, message: string): Loaded<Manifest> => ({
    findings: [error({ file, line }, 'manifest', message)],
  });
  try {
    const value = JSON.parse(text);
    const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
    return isObject ? { value, findings: [] } : refuse(1, 'Write an object, such as {"name": "my-plugin"}.');
  } catch (cause) {
    const offset = Number(/position (\d+)/.exec(errorMessage(cause))?.[1] ?? 0);
    const line = text.slice(0, offset).split('\n').length;
    return refuse(line, 'This is not valid JSON. Look for a trailing comma, a comment or a missing quote.');
  }
}

/** Neither a value nor a finding where there is no such file. */
export function readPluginJson(file: string): Loaded<Manifest> {
  const text = readText(file);
  return text === undefined ? { findings: [] } : parsePluginJson(file, text);
}

/** The manifest's name, or for a plugin without one, the folder's. Nothing for a brief that names no plugin. */
export function readPluginName({ workspace }: Agent, plugin: string | undefined): Loaded<string> {
  if (plugin === undefined) return { findings: [] };
  const folder = resolveFrom(workspace, plugin);
  const file = join(folder, PLUGIN_MANIFEST);
  const { value: manifest, findings } = readPluginJson(file);
  if (findings.length > 0) return { findings };
  const name = manifest
    ? manifest.name
    : (
        basename(folder)
          .toLowerCase()
          .match(/[a-z0-9]+/g) ?? []
      ).join('-');
  if (typeof name === 'string' && PLUGIN_NAME.test(name)) return { value: name, findings: [] };
  const message = 'The plugin needs a name of letters, digits and hyphens. Write one here, as in {"name": "acme"}.';
  return { findings: [error({ file, line: 1 }, 'manifest', message)] };
}
