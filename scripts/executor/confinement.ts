// Which trials and `run` checks go in the sandbox, and what it leaves in their folders.
import { writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Fault, ToolCall } from '../backends/backend.ts';
import { diagnoseSandbox, hasShell, planSandbox, type Sandbox, widensSandbox } from '../backends/sandbox.ts';
import type { BlobStore } from '../evals/store/blobs.ts';
import { type Changes, findEntry, type Tree } from '../evals/tree.ts';
import type { Variant } from '../evals/types.ts';
import { toText } from '../workspace/files.ts';
import { hash } from '../workspace/hash.ts';
import type { Folder } from './folder.ts';

const SETTINGS = '.claude/settings.json';
/** Claude Code covers these with empty files, so that a command cannot create them. */
const PLACEHOLDERS =
  `.bash_profile .bashrc .claude .gitconfig .gitmodules .idea .mcp.json .profile .ripgreprc .vscode .zprofile .zshrc`.split(
    ' ',
  );
const EMPTY = hash('');

export class Confinement {
  private diagnosis?: Promise<string | undefined>;
  private plan?: Omit<Sandbox, 'hosts'>;

  constructor(
    private readonly isWanted: boolean,
    /** To hide, beside the user's home and the folders of other trials. */
    private readonly folders: string[],
    private readonly blobs: BlobStore,
  ) {}

  /** Why no command can go in the sandbox. */
  async findObstacle(): Promise<string | undefined> {
    if (!this.isWanted) return '--no-sandbox was given.';
    this.diagnosis ??= diagnoseSandbox();
    return this.diagnosis;
  }

  /** Why the shell of an agent that starts with these files cannot. */
  async findShellObstacle({ backend }: Variant, layers: Tree[]): Promise<string | undefined> {
    if (backend !== 'claude') return `It is Claude Code's, and the agent runs on ${backend}.`;
    const settings = findEntry(layers, SETTINGS);
    if (settings && widensSandbox(toText(this.blobs.read(settings))))
      return `The trial's ${SETTINGS} lets commands out of it. Override it with a stricter one in the fixture.`;
    return this.findObstacle();
  }

  async confineCommand(hosts: string[] = []): Promise<Sandbox | undefined> {
    if (await this.findObstacle()) return undefined;
    this.plan ??= planSandbox([...this.folders, tmpdir()]);
    return { ...this.plan, hosts };
  }

  /** A shell whose settings widen the sandbox still gets what is left of it. Its proxy's sockets are in `tmp`. */
  async confineShell({ backend, config }: Variant, { cwd, tmp, home }: Folder): Promise<Sandbox | undefined> {
    const sandbox = backend === 'claude' && hasShell(config.tools) && (await this.confineCommand(config.network));
    return sandbox ? { ...sandbox, readable: [...sandbox.readable, cwd, tmp, home] } : undefined;
  }
}

/** The user's own is hidden, so git needs an author. And `git add -A` would fail on the placeholders, or take the set-up's output. */
export function writeGitConfig({ home }: Folder, installed: Iterable<string> = []): NodeJS.ProcessEnv {
  const config = join(home, 'gitconfig');
  const ignore = join(home, 'gitignore');
  writeFileSync(
    ignore,
    [...PLACEHOLDERS, ...installed].map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}\n`).join(''),
  );
  const author = '[user]\nname = Trial\nemail = trial@example.invalid\n';
  writeFileSync(config, `${author}[core]\nexcludesFile = ${JSON.stringify(ignore)}\n`);
  return { GIT_CONFIG_GLOBAL: config };
}

/** Some of the sandbox's empty files and folders stay behind, and all do when the CLI is cut off. */
export function dropPlaceholders(changes: Changes, before: Tree): Changes {
  const isPlaceholder = (path: string): boolean =>
    PLACEHOLDERS.includes(path) ||
    /(^|\/)(\.claude(\/\.cc-writes)?|\.claude-sandbox-noreplace)$/.test(path) ||
    /^(\.claude\/[^/]+|\.git\/config\.lock)$/.test(path);
  return Object.fromEntries(
    Object.entries(changes).filter(([path, entry]) => before[path] || entry?.hash !== EMPTY || !isPlaceholder(path)),
  );
}

/** Claude Code then fails each command and goes on, which says nothing of the agent. */
export function findSandboxFault(calls: ToolCall[]): Fault | undefined {
  const failed = calls.find(({ output }) => output.startsWith('Sandbox is required but failed to initialize'));
  return failed && { cause: 'failed', message: `${failed.output} Run \`agentspawn doctor\`.`, isSetup: true };
}
