import { findWorkspace } from '../workspace/paths.ts';
import type { HookEvent } from './protocol.ts';

/** Where a conversation takes place. */
export interface HookContext {
  workspace: string;
  /** The pack is a plugin, and the workspace the user's own project. */
  isPlugin: boolean;
  /** False for a plugin in a project where nobody has started a build. Nothing is written or said there. */
  isActive: boolean;
}

export function readHookContext(event: HookEvent): HookContext {
  const project = process.env.CLAUDE_PROJECT_DIR ?? event.cwd;
  if (!process.env.CLAUDE_PLUGIN_ROOT) return { workspace: project, isPlugin: false, isActive: true };
  const workspace = findWorkspace(event.cwd) ?? findWorkspace(project);
  return { workspace: workspace ?? project, isPlugin: true, isActive: workspace !== undefined };
}

/** The steps from `folder` down to `path`, if it lies there. A disk may be blind to case, so this is too. */
export function stepsBelow(folder: string, path: string): string[] | undefined {
  const [base = [], steps = []] = [folder, path].map((text) => text.split(/[/\\]+/).filter(Boolean));
  return base.every((step, index) => step.toLowerCase() === steps[index]?.toLowerCase())
    ? steps.slice(base.length)
    : undefined;
}
