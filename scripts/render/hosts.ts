// An agent in the native files of Codex, Gemini and Cursor. None of them preloads a skill, so skills join the prompt.

import { stringify } from 'smol-toml';
import type { HostLookup } from '../formats/agent-options.ts';
import { withFrontMatter } from '../formats/front-matter.ts';
import { toGeminiTools } from '../formats/gemini-tools.ts';
import type { FileContent } from '../formats/source.ts';
import { mayWrite } from '../formats/tools.ts';
import { renderGeminiServer } from '../lookup/hosts.ts';
import { toText } from '../workspace/files.ts';
import { findForm } from '../workspace/forms.ts';
import type { Host } from '../workspace/hosts.ts';
import {
  type Blueprint,
  type Layout,
  type Placement,
  planLayout,
  renderPrompt,
  resolveModel,
  resolveTools,
  supportFiles,
  textFile,
} from './blueprint.ts';
import { findHostLookup, instructLookup, renderLookupSettings } from './host-lookup.ts';

export type OtherHost = Exclude<Host, 'claude'>;

interface Subagent {
  name: string;
  description: unknown;
  model?: string;
  tools: string[];
  prompt: string;
  lookup?: HostLookup;
}

interface Native {
  /** The file's name in `agents/`, and its text. */
  subagent(agent: Subagent): [string, string];
  standalone(agent: Subagent): FileContent;
}

const NATIVE: Record<OtherHost, Native> = {
  codex: {
    subagent: ({ name, description, model, tools, prompt }) => [
      `${name}.toml`,
      stringify({
        name,
        description,
        model,
        sandbox_mode: mayWrite(tools) ? undefined : 'read-only',
        developer_instructions: prompt,
      }),
    ],
    standalone: ({ prompt }) => textFile('AGENTS.md', prompt),
  },
  gemini: {
    subagent: ({ name, description, model, tools, prompt, lookup }) => [
      `${name}.md`,
      withFrontMatter(
        {
          name,
          description,
          model,
          tools: [...new Set(tools.flatMap(toGeminiTools))],
          mcp_servers: lookup && renderGeminiServer(lookup.folder),
        },
        prompt,
      ),
    ],
    standalone: ({ prompt }) => textFile('GEMINI.md', prompt),
  },
  cursor: {
    subagent: ({ name, description, model, tools, prompt }) => [
      `${name}.md`,
      withFrontMatter({ name, description, model, readonly: !mayWrite(tools) }, prompt),
    ],
    standalone: ({ name, description, prompt }) =>
      textFile(`.cursor/rules/${name}.mdc`, withFrontMatter({ description, alwaysApply: true }, prompt)),
  },
};

/** Gemini reads nothing outside the project, so a user-level agent carries its pages with it. */
function pagesAsText(blueprint: Blueprint, layout: Layout): string[] {
  return supportFiles(blueprint, layout)
    .filter(({ path }) => /\.(md|txt|csv|json|ya?ml)$/.test(path) && !path.endsWith('/SKILL.md'))
    .map(({ path, content }) => `# The file ${layout.prefix}${path}\n\n${toText(content)}`);
}

export function promptOn(host: OtherHost, blueprint: Blueprint, placement: Placement): string {
  const { name, target } = blueprint.brief;
  const layout = planLayout(name, placement, host);
  const prompt = renderPrompt(instructLookup(blueprint, findHostLookup(blueprint, host, placement)), layout);
  // Codex loads a project's agent from any folder of the project, and has no hook that could correct a path.
  if (host === 'codex' && placement.target === 'project' && !placement.isTrial && blueprint.source.files.length > 1)
    return `${prompt}\nPaths that start with .codex/ are in the project's root: the working folder, or the nearest one above it that holds ${layout.agentsDir}/${name}.toml.\n`;
  if (host !== 'gemini' || !findForm(blueprint.brief).isSubagent) return prompt;
  // Gemini takes a subagent's prompt for a template, and fails on a `${name}` that it cannot fill.
  return [prompt, ...(target === 'user' ? pagesAsText(blueprint, layout) : [])]
    .join('\n')
    .replace(/\$(?=\{\w+\})/g, '$\\');
}

/** By path below the install's root. */
export function renderForHost(host: OtherHost, blueprint: Blueprint, placement: Placement): FileContent[] {
  const { name } = blueprint.brief;
  const agent = {
    name,
    description: blueprint.source.definition.data.description,
    model: resolveModel(blueprint, host),
    tools: resolveTools(blueprint),
    prompt: promptOn(host, blueprint, placement),
    lookup: findHostLookup(blueprint, host, placement),
  };
  const layout = planLayout(name, placement, host);
  const [file, text] = NATIVE[host].subagent(agent);
  const main = findForm(placement).ownsFolder
    ? NATIVE[host].standalone(agent)
    : textFile(`${layout.agentsDir}/${file}`, text);
  return [main, ...supportFiles(blueprint, layout), ...renderLookupSettings(name, agent.lookup, placement)];
}
