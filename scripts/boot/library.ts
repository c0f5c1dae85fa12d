// The package's entry point. The code behind it is in the bundle, which the first call builds if it has to.
import { realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { CallParams, OpenWorkspace, Workspace } from '../public/workspace.ts';
import { Failure } from '../workspace/failure.ts';
import { invokeAs } from '../workspace/invocation.ts';
import { requireText } from '../workspace/options.ts';
import { loadLibrary } from './load.ts';
import { describeSetUpFailure, ensureProgram } from './program.ts';

type Method = (...args: unknown[]) => Promise<never>;

const root = realpathSync(dirname(__dirname));

let loading: Promise<OpenWorkspace> | undefined;

function findCallback(options: unknown, name: keyof CallParams): (line: string) => void {
  const callback = Object(options)[name];
  return typeof callback === 'function' ? callback : () => undefined;
}

/** A set-up that failed is tried again by the next call. */
async function setUp(command: string, options: unknown): Promise<OpenWorkspace> {
  const invocation = { folder: root, command, onWait: findCallback(options, 'onWait') };
  try {
    const bundle = await invokeAs(invocation, () => ensureProgram(root, findCallback(options, 'onNotice')));
    return await loadLibrary(root, bundle);
  } catch (error) {
    loading = undefined;
    throw new Failure('unfinished', describeSetUpFailure(error));
  }
}

/** Node prints the line that threw an uncaught error, and a line of the bundle can fill many screens. */
function throwFromHere({ kind, message, details }: Failure): never {
  throw new Failure(kind, message, details);
}

export const openWorkspace: OpenWorkspace = (dir) => {
  requireText("The workspace's folder", dir);
  const folder = resolve(dir);
  const forward =
    (name: keyof Workspace): Method =>
    async (...args) => {
      loading ??= setUp(name.replace(/All$/, ''), args.at(-1));
      return ((await loading)(folder)[name] as Method)(...args).catch(throwFromHere);
    };
  return {
    validate: forward('validate'),
    compare: forward('compare'),
    validateAll: forward('validateAll'),
    compareAll: forward('compareAll'),
    tune: forward('tune'),
    run: forward('run'),
    verify: forward('verify'),
  };
};
