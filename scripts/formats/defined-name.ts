import { parse } from 'smol-toml';
import { parseFrontMatter } from './front-matter.ts';
import { parseYaml } from './yaml.ts';

/** Beside a line that is not strict YAML, our repair and a host's may read the name differently. Its own line settles it. */
function parseMarkdownName(file: string, text: string): unknown {
  const { value, findings } = parseFrontMatter(file, text);
  const [line] = (value && findings.length > 0 && /^name:.*/m.exec(text)) || [];
  return (line && parseYaml(file, line, false).value?.data.name) || value?.data.name;
}

/** The name inside an agent's or a skill's file, which a host goes by whatever the file is called. */
export function parseDefinedName(file: string, text: string): unknown {
  if (!file.endsWith('.toml')) return parseMarkdownName(file, text);
  try {
    return parse(text).name;
  } catch {
    return undefined;
  }
}
