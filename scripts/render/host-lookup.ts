// What an agent needs on Codex and Gemini to look up its past work.
import { stringify } from 'smol-toml';
import type { AgentOptions, HostLookup } from '../formats/agent-options.ts';
import type { FileContent } from '../formats/source.ts';
import { addLookupInstructions, GEMINI_RULE, locateProgram, planHostLookup } from '../lookup/hosts.ts';
import { LOOKUP_SERVER } from '../lookup/names.ts';
import { findForm } from '../workspace/forms.ts';
import type { Host } from '../workspace/hosts.ts';
import { shellWord } from '../workspace/text.ts';
import { type Blueprint, findLookupFolder, jsonFile, type Placement, planLayout, textFile } from './blueprint.ts';

/** Nothing for a served agent, whose CLI is chosen later: see `addLookupToRun`. */
export function findHostLookup(blueprint: Blueprint, host: Host, placement: Placement): HostLookup | undefined {
  if (host === 'claude' || placement.target === 'served') return undefined;
  const layout = planLayout(blueprint.brief.name, placement, host);
  const folder = findLookupFolder(blueprint, layout);
  return folder ? planHostLookup(host, findForm(blueprint.brief), layout.prefix + folder) : undefined;
}

/** The agent, with instructions that say how it gets its rows. */
export function instructLookup(blueprint: Blueprint, lookup: HostLookup | undefined): Blueprint {
  if (!lookup) return blueprint;
  const { source } = blueprint;
  const definition = { ...source.definition, body: addLookupInstructions(source.definition.body, lookup) };
  return { ...blueprint, source: { ...source, definition } };
}

const namePolicy = (name: string): string => `policies/${name}-lookup.toml`;

/** Exit code 2 makes Gemini refuse the task and show the message. After any other it would go on without the rows. */
function renderHook(folder: string): object {
  const noNode = shellWord('This agent needs Node.js 20 or later on the PATH to look up its past work.');
  const command = `command -v node >/dev/null || { echo ${noNode} >&2; exit 2; }; node ${shellWord(locateProgram(folder))} hook || exit 2`;
  return { hooks: { BeforeAgent: [{ hooks: [{ name: LOOKUP_SERVER, type: 'command', command }] }] } };
}

/** A standalone agent's hook, or the policy that allows a subagent's tool. Neither is a file that a user has. */
export function renderLookupSettings(
  name: string,
  lookup: HostLookup | undefined,
  placement: Placement,
): FileContent[] {
  if (lookup?.way === 'hook') return [jsonFile('.gemini/settings.json', renderHook(lookup.folder))];
  if (lookup?.way !== 'tool') return [];
  return [textFile(('home' in placement ? '' : '.gemini/') + namePolicy(name), stringify({ rule: [GEMINI_RULE] }))];
}

/** A run gets the rows as the installed agent does. But one with no tools has no shell on Codex, and is given none for this. */
export function addLookupToRun(turn: AgentOptions, cli: string, folder: string, isSubagent: boolean): AgentOptions {
  const usual = planHostLookup(cli, { isSubagent }, folder);
  const hostLookup: HostLookup = usual.way === 'script' && turn.tools?.length === 0 ? { way: 'prompt', folder } : usual;
  return { ...turn, hostLookup, instructions: addLookupInstructions(turn.instructions ?? '', hostLookup) };
}

function describeNeeds({ brief }: Blueprint, host: Host): string {
  const form = findForm(brief);
  if (host === 'codex') return 'its shell';
  if (form.joinsConversation) return 'your permission for a shell command, which `gemini -p` cannot ask for';
  if (form.ownsFolder) return 'a start in its own folder, which you must have trusted: `--skip-trust` is not enough';
  const headless = ` (with \`gemini -p\`, also \`--policy .gemini/${namePolicy(brief.name)}\`)`;
  return `a trusted folder${brief.target === 'project' ? headless : ''}`;
}

/** For `deliver` and the agent's README. */
export function listLookupConditions(blueprint: Blueprint): string[] {
  const { lookup, hosts } = blueprint.brief;
  return (lookup ? hosts.filter((host) => host !== 'claude') : []).map(
    (host) =>
      `To look up past work on ${host}, it needs Node.js 20 or later on the PATH, and ${describeNeeds(blueprint, host)}. Otherwise it says that it answered without past examples.`,
  );
}
