// What each kind of scope means. Where there is doubt, an allowed scope is read narrowly and a denied one widely.
import type { ScopeKind } from '../formats/tool-rules.ts';
import { readShellLine, type ShellCommand } from '../shell/line.ts';
import { matchesCommand, matchesCompound, matchesWildcard, mayRun } from '../shell/patterns.ts';
import { findDisallowed } from './allowed-lines.ts';
import { allowsPath, deniesPath, findCallPath } from './paths.ts';
import { listNamedFiles } from './shell-files.ts';
import type { GuardedCall } from './types.ts';

/** Each gives nothing for a call that may go on. Otherwise it gives a sentence to add to the refusal, or an empty one. */
interface ScopeTests {
  allow(scopes: string[], call: GuardedCall): string | undefined;
  deny(scope: string, call: GuardedCall): string | undefined;
}

const refuseIf = (isRefused: boolean): string | undefined => (isRefused ? '' : undefined);
const shorten = (text: string): string => `\`${text.length > 80 ? `${text.slice(0, 80)}…` : text}\``;

function readCommand({ input }: GuardedCall): string {
  if (typeof input.command !== 'string' || input.command.trim() === '') throw new Error('It has no command.');
  return input.command;
}

/** PowerShell has a grammar of its own, which agrees with Bash's only on plain words. */
function checkPowerShell(call: GuardedCall): string | undefined {
  const isPlain = call.tool !== 'PowerShell' || /^[\w ./:=,-]*$/.test(readCommand(call));
  return isPlain ? undefined : 'Use one command, without punctuation.';
}

/** Under a deny rule, a line that cannot be read is refused. */
function checkLine(call: GuardedCall, check: (commands: ShellCommand[]) => string | undefined): string | undefined {
  const { commands, unreadable } = readShellLine(readCommand(call));
  return unreadable ? `The line has ${unreadable}, so it cannot be checked. Write each command out.` : check(commands);
}

const COMMAND: ScopeTests = {
  allow(scopes, call) {
    const piece = findDisallowed(readCommand(call), scopes, call.folders);
    if (piece === undefined) return checkPowerShell(call);
    return `That does not cover ${shorten(piece)}. Use plain commands, with no variables or output to files.`;
  },
  deny(scope, call) {
    return checkLine(call, (commands) => {
      const command = commands.find((candidate) => mayRun(scope, candidate));
      if (command) return `${shorten(command.text)} may run that.`;
      return checkPowerShell(call) ?? refuseIf(matchesCompound(scope, readCommand(call)));
    });
  },
};

/** A denied path, against the files that a shell line names. */
export function checkNamedFiles(tool: 'Read' | 'Edit', scope: string, call: GuardedCall): string | undefined {
  return checkLine(call, (commands) => {
    const file = listNamedFiles(commands, call.folders)[tool].find((path) => deniesPath(scope, path, call.folders));
    return file && `The line names ${file}.`;
  });
}

const PATH: ScopeTests = {
  allow: (scopes, call) => refuseIf(!scopes.some((scope) => allowsPath(scope, findCallPath(call), call.folders))),
  deny: (scope, call) => refuseIf(deniesPath(scope, findCallPath(call), call.folders)),
};

const trimHost = (host: string): string => host.toLowerCase().replace(/\.+$/, '');
const readHost = ({ input }: GuardedCall): string => trimHost(new URL(String(input.url)).hostname);
const readDomain = (scope: string): string => trimHost(scope.replace(/^domain:\s*/, ''));

/** Only a leading `*.` stands for several labels, so `example.*` is not `example.other.test`. */
function allowsHost(domain: string, host: string): boolean {
  const isOpen = domain === '*' || domain.startsWith('*.');
  const wanted = domain.split('.').reverse();
  const labels = host.split('.').reverse();
  const fits = isOpen ? labels.length >= wanted.length : labels.length === wanted.length;
  return fits && wanted.every((label, index) => matchesWildcard(label, labels[index] ?? ''));
}

const DOMAIN: ScopeTests = {
  allow: (scopes, call) => refuseIf(!scopes.some((scope) => allowsHost(readDomain(scope), readHost(call)))),
  deny: (scope, call) => refuseIf(matchesWildcard(readDomain(scope), readHost(call))),
};

function readName({ tool, input }: GuardedCall): string {
  const name = tool === 'Skill' ? input.skill : input.subagent_type || 'general-purpose';
  return String(name).trim().replace(/^\//, '').toLowerCase();
}

const listNames = (scope: string): string[] => scope.split(',').map((name) => name.trim().toLowerCase());

function allowsName(wanted: string, name: string): boolean {
  return matchesWildcard(wanted, name) || matchesCommand(wanted, name);
}

/** Claude Code finds a subagent whatever its separators, and takes `deploy:*` for every name that starts so. */
function deniesName(wanted: string, name: string): boolean {
  const fold = (text: string): string => text.replace(/^\/|[\s_-]|:(?=\*$)/g, '');
  return matchesWildcard(fold(wanted), fold(name));
}

const NAME: ScopeTests = {
  allow: (scopes, call) => refuseIf(!scopes.flatMap(listNames).some((name) => allowsName(name, readName(call)))),
  deny: (scope, call) => refuseIf(listNames(scope).some((name) => deniesName(name, readName(call)))),
};

export const SCOPE_TESTS: Record<ScopeKind, ScopeTests> = { command: COMMAND, path: PATH, domain: DOMAIN, name: NAME };
