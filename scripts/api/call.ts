import { statSync } from 'node:fs';
import { recoverWorkspace } from '../delivery/journal.ts';
import type { CallParams, Printable } from '../public/workspace.ts';
import { Failure, toFailure } from '../workspace/failure.ts';
import { ifPresent } from '../workspace/files.ts';
import { invokeAs } from '../workspace/invocation.ts';
import { currentWorkspace } from '../workspace/paths.ts';
import { type Method, readOptions } from './options.ts';

/** What a method found, as data and as text for a terminal. */
export interface Views<Json extends object = object, Exit = Printable<object>['terminal']['exit']> {
  exit?: Exit;
  json: Json;
  text: string;
}

/** The options as a method gets them. */
export type Checked<Params> = Params & Required<CallParams>;

const ignore = (): void => undefined;

/** Going through JSON makes the result equal to what `--json` prints, with no key whose value is undefined. */
function toResult<Json extends object, Exit>({ exit, json, text }: Views<Json, Exit>): Printable<Json, Exit | 'fine'> {
  return Object.defineProperty(JSON.parse(JSON.stringify(json)), 'terminal', { value: { text, exit: exit ?? 'fine' } });
}

/** A callback that throws would leave trials running behind the rejected call. So it cancels the work instead. */
function guardCallbacks<Params extends object>(options: Params, onError: (error: unknown) => void): Params {
  const guard =
    (callback: (value: unknown) => unknown) =>
    (value: unknown): void => {
      try {
        callback(value);
      } catch (error) {
        onError(error);
      }
    };
  const entries = Object.entries(options).map(([name, value]) => [
    name,
    typeof value === 'function' ? guard(value) : value,
  ]);
  return Object.fromEntries(entries);
}

/** Runs a method as if its command had been started in `folder`. Whatever goes wrong is thrown as a `Failure`. */
export async function call<Params extends CallParams, Json extends object, Exit>(
  folder: string,
  method: Method,
  params: Params,
  work: (options: Checked<Params>) => Views<Json, Exit> | Promise<Views<Json, Exit>>,
): Promise<Printable<Json, Exit | 'fine'>> {
  const callbackFailure = new AbortController();
  const given = guardCallbacks(readOptions(method, params), (error) => callbackFailure.abort(error));
  const { onNotice = ignore, onWait = ignore } = given;
  const signal = AbortSignal.any([callbackFailure.signal, ...(given.signal ? [given.signal] : [])]);
  return invokeAs({ folder, command: method, onWait }, async () => {
    try {
      if (!ifPresent(() => statSync(folder))?.isDirectory())
        throw new Failure('usage', `There is no folder ${folder}. Give openWorkspace the path of a workspace.`);
      await recoverWorkspace(currentWorkspace(), onNotice);
      const views = await work({ ...given, signal, onNotice, onWait });
      callbackFailure.signal.throwIfAborted();
      return toResult(views);
    } catch (error) {
      throw toFailure(callbackFailure.signal.reason ?? error);
    }
  });
}
