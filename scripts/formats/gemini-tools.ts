import { toolName } from './tools.ts';

/** Gemini's tools, by the Claude Code tool that does the same. */
const TOOLS: Record<string, string[]> = {
  Read: ['read_file', 'read_many_files'],
  Glob: ['glob', 'list_directory'],
  Grep: ['grep_search'],
  Write: ['write_file'],
  Edit: ['replace'],
  Bash: ['run_shell_command'],
  WebFetch: ['web_fetch'],
  WebSearch: ['google_web_search'],
  Skill: ['activate_skill'],
};

/** All that Gemini has, in Claude Code's names. */
export const GEMINI_TOOLS = Object.keys(TOOLS);

export function toGeminiTools(rule: string): string[] {
  return Object.entries(TOOLS).flatMap(([tool, names]) => (tool === toolName(rule) ? names : []));
}

export function fromGeminiTool(name: string): string {
  return Object.keys(TOOLS).find((tool) => TOOLS[tool]?.includes(name)) ?? name;
}
