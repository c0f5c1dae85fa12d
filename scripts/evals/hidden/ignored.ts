// Which files git would ignore. Only the starting files' rules count, so the agent cannot hide a change or expose one.
import ignore, { type Ignore } from 'ignore';
import { toText } from '../../workspace/files.ts';
import type { BlobStore } from '../store/blobs.ts';
import { findEntry, listFolders } from '../tree.ts';
import type { Start } from '../types.ts';

export function createIgnoreTest({ fixture, files }: Start, blobs: BlobStore): (path: string) => boolean {
  const rules = new Map<string, Ignore | undefined>();
  const readRules = (prefix: string): Ignore | undefined => {
    if (!rules.has(prefix)) {
      const entry = findEntry([fixture, files], `${prefix}.gitignore`);
      const text = entry && entry.kind !== 'link' && toText(blobs.read(entry));
      rules.set(prefix, text ? ignore({ ignorecase: false, allowRelativePaths: true }).add(text) : undefined);
    }
    return rules.get(prefix);
  };
  // The nearest .gitignore that has a rule for the path decides.
  const matches = (path: string, suffix: string): boolean => {
    for (const prefix of ['', ...listFolders(path).map((folder) => `${folder}/`)].reverse()) {
      const { ignored, unignored } = readRules(prefix)?.test(path.slice(prefix.length) + suffix) ?? {};
      if (ignored || unignored) return ignored === true;
    }
    return false;
  };
  return (path) => listFolders(path).some((folder) => matches(folder, '/')) || matches(path, '');
}
