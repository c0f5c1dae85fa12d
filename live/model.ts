import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { run } from '../scripts/backends/process.ts';
import { Failure } from '../scripts/workspace/failure.ts';

export const DEFAULT_MODEL = 'HuggingFaceTB/SmolLM2-360M-Instruct';

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;
const CONVERTER = fileURLToPath(new URL('convert.py', import.meta.url));
const DOWNLOAD_TIMEOUT_MS = 3_600_000;

export interface Model {
  file: string;
  /** Absent for a file of the user's. */
  hubName?: string;
}

/** A converted model goes where the hub's own client keeps derived files. */
export function locateModel(name: string, cwd: string, env: NodeJS.ProcessEnv): Model {
  if (/\.gguf$/i.test(name)) return { file: resolve(cwd, name) };
  if (!HUB_NAME.test(name)) {
    throw new Failure('usage', `--model takes a .gguf file or a name such as ${DEFAULT_MODEL}, not "${name}".`);
  }
  const home = env.HF_HOME || join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'huggingface');
  const assets = env.HF_ASSETS_CACHE || join(home, 'assets');
  return { file: resolve(cwd, assets, 'agentspawn', `${name}.gguf`), hubName: name };
}

export function needsDownload(model: Model): model is Required<Model> {
  return model.hubName !== undefined && !existsSync(model.file);
}

export async function downloadModel({ hubName, file }: Required<Model>, signal: AbortSignal): Promise<void> {
  const { code, stderr } = await run(['python3', CONVERTER, hubName, file], { signal, timeoutMs: DOWNLOAD_TIMEOUT_MS });
  if (code !== 0) {
    throw new Failure('unfinished', `${stderr.trim()}\nYou can also get a GGUF file yourself, and pass it to --model.`);
  }
}
