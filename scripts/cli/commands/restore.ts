import { rmSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { whyClosed } from '../../hooks/zones.ts';
import { insideConversation } from '../../workspace/conversation.ts';
import { errorCode, errorMessage, Failure } from '../../workspace/failure.ts';
import { copyToNewPath, type HeldFile, listHeld } from '../../workspace/held.ts';
import { currentWorkspace, isInside, resolveFrom, resolveWritePath, shortPath } from '../../workspace/paths.ts';
import { bullets } from '../../workspace/text.ts';
import type { Answer } from '../answer.ts';

type Outcome = Pick<HeldFile, 'from' | 'heldAt'> & { reason?: string };

const IN_TERMINAL = 'Only the user can put it back now, by running `agentspawn restore` in a terminal.';

/** A model may put back only what it could write now, in an agent's folder. */
function whyRefused({ agent, from }: HeldFile): string | undefined {
  if (!agent) return IN_TERMINAL;
  const path = relative(agent.dir, from);
  if (resolveWritePath(from) !== join(resolveWritePath(agent.dir), path)) return IN_TERMINAL;
  const why = whyClosed(agent, path.split(sep), false);
  return why && `${why} ${IN_TERMINAL}`;
}

/** Gives the reason, when the file stays in held/. */
function putBack({ from, heldAt }: HeldFile): string | undefined {
  try {
    copyToNewPath(heldAt, from);
  } catch (error) {
    return errorCode(error) === 'EEXIST' ? 'Another file is there. Move it away first.' : errorMessage(error);
  }
  rmSync(heldAt);
  return undefined;
}

function select(held: HeldFile[], paths: string[]): HeldFile[] {
  const matches = paths.flatMap((path) => {
    const wanted = resolveWritePath(resolveFrom(process.cwd(), path));
    const found = held.filter(({ from, heldAt }) =>
      [from, heldAt].some((file) => isInside(wanted, resolveWritePath(file))),
    );
    if (found.length > 0) return found;
    throw new Failure('usage', `Nothing is held for ${path}. \`agentspawn restore\` lists what is.`);
  });
  return [...new Set(matches)];
}

const toPaths = ({ from, heldAt }: HeldFile): Outcome => ({ from, heldAt });
const section = (heading: string, lines: string[]): string[] => (lines.length > 0 ? [heading, bullets(lines)] : []);

export function restore(paths: string[], { all }: { all?: boolean }): Answer {
  if (all && paths.length > 0) throw new Failure('usage', 'Give either paths or --all.');
  const held = listHeld(currentWorkspace());
  const chosen = all ? held : select(held, paths);
  if (chosen.length === 0) {
    const lines = held.map(({ from, heldAt }) => `${shortPath(from)}, held at ${shortPath(heldAt)}`);
    const text = section('Put these back with `agentspawn restore <path>`, or with --all:', lines).join('\n');
    return { json: { held: held.map(toPaths), restored: [], skipped: [] }, text: text || 'Nothing is held.' };
  }

  const isModel = insideConversation();
  const outcomes = chosen.map((file) => ({ ...toPaths(file), reason: (isModel && whyRefused(file)) || putBack(file) }));
  const restored = outcomes.filter(({ reason }) => !reason);
  const skipped = outcomes.filter(({ reason }) => reason);
  const lines = [
    ...section(
      'Put back, which approves nothing:',
      restored.map(({ from }) => shortPath(from)),
    ),
    ...section(
      'Still held:',
      skipped.map(({ from, reason }) => `${shortPath(from)}: ${reason}`),
    ),
  ];
  return {
    exit: skipped.length > 0 ? 'no' : 'fine',
    json: { held: listHeld(currentWorkspace()).map(toPaths), restored, skipped },
    text: lines.join('\n'),
  };
}
