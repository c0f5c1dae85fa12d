import { keepsMode } from '../backends/claude-subagent.ts';
import type { ValidationSpec } from '../evals/validation/spec.ts';
import { findForm } from '../workspace/forms.ts';

/** A sentence for each way in which this agent's trials are known to differ from its use once it is installed. */
export function listDifferences({ brief, definition, hasOwnFiles, variants: [{ backend }] }: ValidationSpec): string[] {
  const { permissionMode, memory, maxTurns, isolation } = definition;
  const { isSubagent, ownsFolder, isChosen, isHostFile } = findForm(brief);
  const isClaude = backend === 'claude';
  const differences: [boolean, string][] = [
    [
      true,
      'Trials have none of your own instructions, settings, skills or MCP servers, and nobody to ask for permission.',
    ],
    [
      isHostFile,
      "In use, the file has the tools and the model of each conversation. Trials have the brief's, and none of the project's other top-level instruction files unless it names them.",
    ],
    [
      isChosen,
      "In use, the skill has the tools and the model of the conversation that loads it, and competes with your other skills. Trials offer it alone, with the brief's tools and model.",
    ],
    [
      isSubagent && isClaude,
      "In use, a parent conversation words the task. In a trial, the subagent gets the case's own words.",
    ],
    [
      isSubagent && !isClaude,
      `On ${backend}, trials give the agent's text to the main conversation, not to a subagent.`,
    ],
    [
      ownsFolder && isClaude,
      'Trials offer only the granted tools. In its folder the agent also has auto memory, and the tools that steer a conversation, such as ToolSearch.',
    ],
    [
      isClaude && Boolean(permissionMode) && !(isSubagent && keepsMode('trial', permissionMode)),
      `Trials do not use \`permissionMode: ${permissionMode}\`: they allow what the brief grants, and deny the rest.`,
    ],
    [
      ownsFolder && isClaude && Boolean(maxTurns),
      `A standalone folder cannot keep \`maxTurns: ${maxTurns}\`, so trials go without it. Only \`run\` and the MCP server stop there.`,
    ],
    [
      isSubagent && isClaude && isolation === 'worktree',
      'In use, the agent needs a git repository and works in a worktree of it. Trials work in their own folder.',
    ],
    [
      isClaude && brief.target === 'plugin',
      "A trial's plugin has none of the other agents, skills, hooks or servers of the real one.",
    ],
    [isClaude && Boolean(memory), "Trials run without the agent's `memory`."],
    [
      (brief.target === 'user' || brief.target === 'plugin') && hasOwnFiles,
      "Trials keep the agent's skills and files in the working folder, so their paths differ from the installed ones.",
    ],
  ];
  return differences.filter(([applies]) => applies).map(([, sentence]) => sentence);
}
