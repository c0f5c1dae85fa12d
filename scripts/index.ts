// The library, and the only way from cli/ into the evaluation. Each method's code loads on its first call, which
// keeps the others quick to start.
import { resolve } from 'node:path';
import { call } from './api/call.ts';
import type * as mining from './api/mining.ts';
import type * as models from './api/models.ts';
import type * as realUse from './api/real-use.ts';
import type * as review from './api/review.ts';
import type * as writer from './api/writer.ts';
import type { CompareParams, ValidateParams, Workspace } from './public/workspace.ts';
import { requireText } from './workspace/options.ts';

export function openWorkspace(dir: string): Workspace {
  requireText("The workspace's folder", dir);
  const folder = resolve(dir);

  const validate = (name: string, params: ValidateParams = {}): Promise<object> =>
    call(folder, 'validate', params, async (options) => (await import('./api/validate.ts')).validate(name, options));
  const compare = (name: string, params: CompareParams = {}): Promise<object> =>
    call(folder, 'compare', params, async (options) => (await import('./api/compare.ts')).compare(name, options));
  const validateAll = (params: ValidateParams = {}): Promise<object> =>
    call(folder, 'validate', params, async (options) => (await import('./api/all/validate.ts')).validateAll(options));
  const compareAll = (params: CompareParams = {}): Promise<object> =>
    call(folder, 'compare', params, async (options) => (await import('./api/all/compare.ts')).compareAll(options));

  return {
    // The result of these four depends on their options, which only overloads can say.
    validate: validate as Workspace['validate'],
    compare: compare as Workspace['compare'],
    validateAll: validateAll as Workspace['validateAll'],
    compareAll: compareAll as Workspace['compareAll'],
    tune: (name, params = {}) =>
      call(folder, 'tune', params, async (options) => (await import('./api/tune.ts')).tune(name, options)),
    run: (agent, prompt, params = {}) =>
      call(folder, 'run', params, async (options) => (await import('./api/run.ts')).run(agent, prompt, options)),
    verify: (name, params = {}) =>
      call(folder, 'verify', params, async (options) => (await import('./api/verify.ts')).verify(name, options)),
  };
}

/** For `examples --write`. Its replies are held-out rows, so the package does not export it. */
export async function openWriter(
  ...args: Parameters<typeof writer.openWriter>
): Promise<ReturnType<typeof writer.openWriter>> {
  return (await import('./api/writer.ts')).openWriter(...args);
}

/** For `examples --from-git`. It gives held-out rows too, so the package does not export it either. */
export const mineRepository: typeof mining.mineRepository = async (...args) =>
  (await import('./api/mining.ts')).mineRepository(...args);

/** For `status --check-model`. */
export const checkModels: typeof models.checkModels = async (...args) =>
  (await import('./api/models.ts')).checkModels(...args);

/** For `review`. Its queue holds the exam's rows and takes the user's marks, so the package does not export it. */
export const openReview: typeof review.openReview = async (...args) =>
  (await import('./api/review.ts')).openReview(...args);

/** For `review --real`. Its queue takes the user's marks too. */
export const openRealUse: typeof realUse.openRealUse = async (...args) =>
  (await import('./api/real-use.ts')).openRealUse(...args);
