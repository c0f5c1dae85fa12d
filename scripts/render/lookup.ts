// The files with which an agent looks up its past work.
import { selectPastWork } from '../dataset/past-work.ts';
import type { FileContent } from '../formats/source.ts';
import { buildLookup } from '../lookup/build.ts';
import { type Blueprint, findLookupFolder, type Layout } from './blueprint.ts';
import { programFile } from './programs.ts';

export function lookupFiles(blueprint: Blueprint, layout: Layout): FileContent[] {
  const { brief, examples } = blueprint;
  const folder = findLookupFolder(blueprint, layout);
  if (!folder || !brief.lookup || !examples) return [];
  const data = Object.entries(buildLookup(selectPastWork(examples, brief.lookup)));
  return [
    programFile('lookup', { ...layout, filesDir: folder }),
    ...data.map(([name, content]) => ({ path: `${folder}/${name}`, content })),
  ];
}
