// A skill as the deliverable. Every host loads the same folder, from `skills/NAME/`.
import { isDeepStrictEqual } from 'node:util';
import { parseFrontMatter, withFrontMatter } from '../formats/front-matter.ts';
import type { FileContent } from '../formats/source.ts';
import { toText } from '../workspace/files.ts';
import { FORMS } from '../workspace/forms.ts';
import { type Blueprint, type Layout, textFile } from './blueprint.ts';

/** The author's own text, unless a comparison has changed the skill or a strict YAML parser would read it otherwise. */
function renderPage({ source: { definition } }: Blueprint, { path, content }: FileContent): FileContent {
  const { data, body } = definition;
  const text = toText(content);
  const strict = parseFrontMatter(path, text, { ours: true }).value;
  return textFile(
    path,
    isDeepStrictEqual([strict?.data, strict?.body], [data, body]) ? text : withFrontMatter(data, body),
  );
}

export function renderSkill(blueprint: Blueprint, { skillsDir }: Layout): FileContent[] {
  return blueprint.source.files.map((file) => ({
    ...(file.path === FORMS.skill.definition ? renderPage(blueprint, file) : file),
    path: `${skillsDir}/${blueprint.brief.name}/${file.path}`,
  }));
}
