import { runInNewContext } from 'node:vm';
import picomatch from 'picomatch';
import type { ToolCall } from '../backends/backend.ts';
import { toRegex } from '../formats/checks.ts';
import { toolName } from '../formats/tools.ts';
import { clip } from '../workspace/text.ts';
import type { TurnRecord } from './store.ts';

const REGEX_TIMEOUT_MS = 2000;

/** What a check may look at: one turn, and the folder as the turn left it. */
export interface Scene {
  turn: TurnRecord;
  /** The agent's own files are not among these, unless it changed them. */
  paths: string[];
  changed: string[];
  read(path: string): string;
}

/** Gives nothing when the check holds, or else what was found instead. */
type Test = (scene: Scene, first: string, second: string) => string | undefined;

const unless = (holds: boolean, found: string): string | undefined => (holds ? undefined : found);
const none = (paths: string[], found: string): string | undefined =>
  unless(paths.length === 0, `${found}: ${clip(paths.join(', '), 300)}`);

/** An accent can be typed as one character or two, and both are the same text. */
const has = (text: string, part: string): boolean => text.normalize().includes(part.normalize());

const matcher = (glob: string): ((path: string) => boolean) => {
  const matches = picomatch([glob, `${glob.replace(/\/$/, '')}/**`], { dot: true });
  return (path) => matches(path);
};

const exists = ({ paths }: Scene, path: string): boolean =>
  paths.some((other) => other === path || other.startsWith(`${path}/`));

const callsTo = ({ turn }: Scene, tool: string): ToolCall[] =>
  turn.calls.filter((call) => call.name === toolName(tool));

function stringsIn(value: unknown): string[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [String(value)];
}

function called(scene: Scene, tool: string, text?: string): string | undefined {
  const all = callsTo(scene, tool);
  const fitting = all.filter(
    ({ input }) => !text || [JSON.stringify(input), ...stringsIn(input)].some((part) => has(part, text)),
  );
  if (fitting.length > 0)
    return unless(
      fitting.some((call) => !call.denied),
      'The call was denied.',
    );
  return all.length === 0
    ? 'It was not called.'
    : `It was called with ${clip(JSON.stringify(all.map((call) => call.input)), 300)}`;
}

/** `run` is not here: it needs a real folder and a process, see commands.ts. */
export const TESTS: Record<string, Test> = {
  'reply-contains': ({ turn }, text) => unless(has(turn.reply, text), 'The reply does not contain it.'),
  'reply-lacks': ({ turn }, text) =>
    unless(![turn.reply, ...turn.texts].some((said) => has(said, text)), 'The agent said it.'),
  'reply-matches': ({ turn }, source) => {
    const context = { pattern: toRegex(source.normalize()), reply: turn.reply.normalize() };
    return unless(
      runInNewContext('pattern.test(reply)', context, { timeout: REGEX_TIMEOUT_MS }),
      'The reply does not match.',
    );
  },
  'tool-called': (scene, tool) => called(scene, tool),
  'tool-called-with': called,
  'tool-not-called': (scene, tool) => unless(callsTo(scene, tool).length === 0, 'The agent called it, or tried to.'),
  'file-exists': (scene, path) => unless(exists(scene, path), 'There is no such file.'),
  'file-absent': (scene, path) => unless(!exists(scene, path), 'The file exists.'),
  'file-contains': ({ paths, read }, path, text) =>
    paths.includes(path) ? unless(has(read(path), text), 'The file does not contain it.') : 'There is no such file.',
  'file-lacks': ({ paths, read }, glob, text) =>
    none(
      paths.filter(matcher(glob)).filter((path) => has(read(path), text)),
      'Found in',
    ),
  'files-unchanged': ({ changed }) => none(changed, 'Changed'),
  'files-unchanged-except': ({ changed }, glob) => {
    const isFree = matcher(glob);
    return none(
      changed.filter((path) => !isFree(path)),
      'Changed',
    );
  },
};
