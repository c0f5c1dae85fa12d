// Which part of a recorded conversation, if any, is a run of the delivered agent, and of which version.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readLookupText } from '../../backends/host-lookup.ts';
import { isInScratchFolder } from '../../backends/scratch.ts';
import { type DeliveredVersion, hashSentences } from '../../delivery/versions.ts';
import { GEMINI_TOOL } from '../../lookup/hosts.ts';
import { LOOKUP_CALL, PLUGIN_SUFFIX } from '../../lookup/names.ts';
import { findRepository } from '../../workspace/checkout.ts';
import { hashValue } from '../../workspace/hash.ts';
import { hostFolder } from '../../workspace/hosts.ts';
import { foldersUpFrom, isInside, resolveWritePath } from '../../workspace/paths.ts';
import { qualifyName } from '../../workspace/plugin.ts';
import type { LoadedText, ObservedCall, RecordedConversation, RecordedTurn } from '../hosts/conversation.ts';
import type { RealRun } from './types.ts';

export interface Sought {
  name: string;
  /** Oldest first. */
  versions: DeliveredVersion[];
  /** The installed folders of past rows. */
  lookupFolders: string[];
}

function findProject({ places }: DeliveredVersion, cwd: string): string | undefined {
  const folder = resolveWritePath(cwd);
  return places.findLast(({ root, host }) => !host && isInside(root, folder))?.root;
}

/** For a record without the text: whether the host, started in that folder, finds our file before any other. */
function isNearest(name: string, version: DeliveredVersion, { host, cwd }: RecordedConversation): boolean {
  const path =
    version.loadedAs === 'skill' ? `skills/${name}/SKILL.md` : `agents/${name}.${host === 'codex' ? 'toml' : 'md'}`;
  const home = resolveWritePath(hostFolder(host));
  const nearest = foldersUpFrom(resolveWritePath(cwd)).find((folder) =>
    [join(folder, `.${host}`), join(folder, '.agents')].some((own) => own !== home && existsSync(join(own, path))),
  );
  if (nearest) return nearest === findProject(version, cwd);
  return version.places.some((place) => place.host === host);
}

function isVersion(
  name: string,
  version: DeliveredVersion,
  loaded: LoadedText,
  conversation: RecordedConversation,
): boolean {
  const { sentences, loadedAs } = version;
  const fullName = qualifyName(name, version.plugin);
  if (loaded.kind !== loadedAs || ![name, fullName].includes(loaded.name ?? name)) return false;
  const isInProject = (): boolean => findProject(version, conversation.cwd) !== undefined;
  if (loaded.text === undefined || sentences.length === 0) {
    if (loadedAs === 'instructions') return isInProject();
    return loaded.name === fullName && (version.plugin !== undefined || isNearest(name, version, conversation));
  }
  const shown = new Set(hashSentences(loaded.text, Number.POSITIVE_INFINITY));
  if (!sentences.every((sentence) => shown.has(sentence))) return false;
  // Such a file has no name, so in another folder, such as a worktree, only the very same text is ours.
  return loadedAs !== 'instructions' || isInProject() || hashSentences(loaded.text).length === sentences.length;
}

/** The newest version that had been delivered by then, and that the turn may have loaded. */
function findVersion(
  { name, versions }: Sought,
  turn: RecordedTurn,
  conversation: RecordedConversation,
): DeliveredVersion | undefined {
  const isOwn = ({ kind }: LoadedText): boolean => kind !== 'instructions' || !conversation.parent;
  // A subagent reads the project's instructions too, but its work is part of its parent's run.
  const candidates = turn.loaded.filter(isOwn);
  return versions.findLast(
    (version) => version.at <= turn.at && candidates.some((loaded) => isVersion(name, version, loaded, conversation)),
  );
}

/** As in a trial, looking up past work is not among the agent's calls. */
function isLookup(call: ObservedCall, { lookupFolders }: Sought, cwd: string): boolean {
  if (call.name === 'Skill') return String(Object(call.input).skill).endsWith(PLUGIN_SUFFIX);
  if (call.name === LOOKUP_CALL || call.name === GEMINI_TOOL) return true;
  return lookupFolders.some((folder) => readLookupText(call, { way: 'script', folder }, cwd) !== undefined);
}

/**
 * A skill's run is the turn that loaded it, since the conversation then moves on to work that its gates are not about.
 * `others` counts the uses of something else that has the agent's name.
 */
export function findRuns(sought: Sought, conversation: RecordedConversation): { runs: RealRun[]; others: number } {
  const { host, file, cwd, branch, parent, turns } = conversation;
  const runs: RealRun[] = [];
  let others = 0;
  if (!cwd || isInScratchFolder(cwd)) return { runs, others };
  for (const [index, turn] of turns.entries()) {
    const version = findVersion(sought, turn, conversation);
    if (!version) {
      const isSinceDelivery = sought.versions.some(({ at }) => at <= turn.at);
      if (isSinceDelivery && turn.loaded.some(({ name }) => name === sought.name)) others++;
      continue;
    }
    const end = version.loadedAs === 'skill' ? index + 1 : turns.length;
    const own = turns.slice(index, end).map(({ loaded, calls, ...rest }) => ({
      ...rest,
      calls: calls.filter((call) => !isLookup(call, sought, cwd)),
    }));
    const root = findProject(version, cwd) ?? findRepository(cwd) ?? cwd;
    const id = hashValue([host, conversation.id, turn.key]).slice(0, 16);
    runs.push({
      id,
      host,
      file,
      cwd,
      root,
      branch,
      parent,
      version: version.identity,
      end: turns[end]?.at,
      turns: own,
      grades: [],
    });
    if (end === turns.length) break;
  }
  return { runs, others };
}
