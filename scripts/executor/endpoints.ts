import { BACKENDS } from '../backends/registry.ts';
import type { Endpoint } from '../evals/run/executor.ts';
import type { Host } from '../workspace/hosts.ts';
import { isolateEnvironment, withFolder } from './folder.ts';

/** Asks a CLI which model and endpoint a trial would get. Variants that name the same model share one answer. */
export class Endpoints {
  private readonly answers = new Map<string, Promise<Endpoint>>();

  constructor(private readonly workspace: string) {}

  read(host: Host, model: string | undefined): Promise<Endpoint> {
    const key = JSON.stringify([host, model]);
    const answer = this.answers.get(key) ?? this.ask(host, model);
    this.answers.set(key, answer);
    return answer;
  }

  private ask(host: Host, model: string | undefined): Promise<Endpoint> {
    const backend = BACKENDS[host];
    return withFolder(this.workspace, async (folder) => {
      const env = isolateEnvironment(backend, folder);
      const defaultEndpoint = backend.usesDefaultEndpoint(env);
      const name = await backend.resolveModel(model, env, folder.cwd);
      const settings = (name && backend.listModelSettings?.(this.workspace, name)) || [];
      return {
        modelName: name,
        model: name && [name, ...settings].join(', '),
        defaultEndpoint,
        costKnown: backend.reportsCost && defaultEndpoint,
      };
    });
  }
}
