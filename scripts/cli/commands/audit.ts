import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as auditing from '../../audit/audit.ts';
import { Failure } from '../../workspace/failure.ts';
import { claudeFolder, foldersUpFrom, resolveFrom } from '../../workspace/paths.ts';
import { count } from '../../workspace/text.ts';
import type { Answer } from '../answer.ts';
import { answerWith } from '../findings.ts';

/** Claude Code also reads the folders above, up to the repository's root. */
function projectFolders(dir: string): string[] {
  const folders = foldersUpFrom(dir);
  const root = folders.findIndex((folder) => existsSync(join(folder, '.git')));
  return (root < 0 ? folders : folders.slice(0, root + 1)).map((folder) => join(folder, '.claude'));
}

function defaultPaths(): string[] {
  const homes = new Set([...projectFolders(process.cwd()), claudeFolder()]);
  return [...homes].flatMap((home) => [join(home, 'agents'), join(home, 'skills')]).filter(existsSync);
}

export function audit(named: string[]): Answer {
  const paths = named.map((path) => resolveFrom(process.cwd(), path));
  const missing = paths.find((path) => !existsSync(path));
  if (missing)
    throw new Failure('usage', `There is no ${missing}. Name an agent file, a project, a plugin or a folder.`);
  const { findings, ...totals } = auditing.audit(paths.length > 0 ? paths : defaultPaths());
  const { agents, skills, cost } = totals;
  const largest = cost.largest.map(({ name, tokens }) => `${name} ${tokens}`).join(', ');
  const price =
    cost.tokens > 0 ? ` Their descriptions add about ${cost.tokens} tokens to every conversation (${largest}).` : '';
  const answer = answerWith(findings);
  return {
    ...answer,
    json: { ...answer.json, ...totals },
    text: `${answer.text}\n${count(agents, 'agent')} and ${count(skills, 'skill')} load.${price}`,
  };
}
