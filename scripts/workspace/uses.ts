// Reads a brief's `uses` with no YAML parser, which the hooks lack.

const KEY = /^["']?uses["']?[ \t]*:(.*(?:\n(?:[ \t\]#-].*)?$)*)/im;

/** A list in brackets or with dashes. Lint refuses a brief that this misreads. */
export function scanUses(brief: string): string[] {
  const [, frontMatter = ''] = brief.split(/^---[ \t]*$/m, 2);
  const [, value = ''] = KEY.exec(frontMatter) ?? [];
  return value.replace(/#.*/g, '').match(/[a-z0-9]+(?:-[a-z0-9]+)*/g) ?? [];
}
