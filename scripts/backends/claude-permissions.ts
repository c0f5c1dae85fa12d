import { EDIT_TOOLS, isMcpTool, isScoped, READ_TOOLS, readRule, toolName } from '../formats/tools.ts';
import type { Turn } from './backend.ts';

export interface Grant {
  args: string[];
  /** Rules for `permissions.allow`. */
  allow: string[];
}

function toolList(tools: string[] | undefined): string[] {
  return tools ? ['--tools', [...new Set(tools.filter((tool) => !isMcpTool(tool)).map(toolName))].join(',')] : [];
}

/** `dontAsk` denies whatever no rule allows. */
function only(tools: string[], allow: string[]): Grant {
  return { args: ['--permission-mode', 'dontAsk', ...toolList(tools)], allow };
}

/**
 * Nobody is there to be asked, and a new clone's settings allow nothing. So a delivered or installed agent may use the
 * tools that it lists, but for the shell and files outside the folder. A `deny` or `ask` rule of the user's still wins.
 */
function listUnasked({ tools = [], definition, folder }: Turn): string[] {
  if (!definition && !folder) return [];
  const others = tools.filter((tool) => ['WebFetch', 'WebSearch', 'Skill'].includes(toolName(tool)));
  return [...tools.filter(isMcpTool).map(toolName), ...others];
}

/** Claude Code ignores a path on Write, and braces. So edits also get the folder, which the guard narrows to the scopes. */
function toEditRules(rule: string): string[] {
  return EDIT_TOOLS.includes(toolName(rule)) ? [rule.replace(toolName(rule), 'Edit'), 'Edit(./**)'] : [];
}

function grantTools(turn: Turn): Grant {
  const { permission, tools } = turn;
  switch (permission) {
    case 'trial': {
      // A bare file tool would reach the whole disk. Reads in the folder need no rule, and edits get one for it alone.
      // The agent's guard narrows that to its scopes, as it does once installed.
      const rules = (tools ?? []).filter((tool) => !READ_TOOLS.includes(tool));
      return only(
        tools ?? [],
        rules.map((tool) => (EDIT_TOOLS.includes(toolName(tool)) ? 'Edit(./**)' : tool)),
      );
    }
    case 'read-only':
      // Plan mode would still pass shell commands to a check that we cannot see.
      return only(
        READ_TOOLS.filter((tool) => tools?.map(toolName).includes(tool) ?? true),
        [],
      );
    case 'safe-edit':
      return { args: ['--permission-mode', 'acceptEdits', ...toolList(tools)], allow: listUnasked(turn) };
    case 'yolo':
      return tools?.some(isScoped)
        ? only(tools, [...tools, ...tools.filter(isScoped).flatMap(toEditRules)])
        : { args: ['--dangerously-skip-permissions', ...toolList(tools)], allow: [] };
  }
}

export function buildGrant(turn: Turn): Grant {
  const { args, allow } = grantTools(turn);
  return { args, allow: [...allow, ...(turn.readable ?? []).map(readRule)] };
}
