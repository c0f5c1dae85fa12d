import { parse } from 'smol-toml';
import { parseFrontMatter } from './front-matter.ts';

/** The name inside an agent's or a skill's file, which a host goes by whatever the file is called. */
export function parseDefinedName(file: string, text: string): unknown {
  if (!file.endsWith('.toml')) return parseFrontMatter(file, text).value?.data.name;
  try {
    return parse(text).name;
  } catch {
    return undefined;
  }
}
