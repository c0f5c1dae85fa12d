// The names of the files in a project that decide how an agent works there.

/** What a CLI takes instructions from, in a project's folders and in its own. */
export const INSTRUCTION_PAGES = ['CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', 'AGENTS.override.md', 'GEMINI.md'];

export const LOCKFILE =
  /^(.+\.lockb?|.+-lock\.(json|yaml)|npm-shrinkwrap\.json|pylock.*\.toml|(requirements|constraints).*\.txt|go\.sum)$/;
