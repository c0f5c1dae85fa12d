/** What a CLI takes instructions from, in a project's folders and in its own. */
export const INSTRUCTION_PAGES = ['CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', 'AGENTS.override.md', 'GEMINI.md'];
