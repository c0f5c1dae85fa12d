import type { LoadedAgent } from '../../agent/load.ts';
import { readSnapshot } from '../../formats/snapshot.ts';
import { readShipped } from '../../workspace/evidence.ts';
import { Failure } from '../../workspace/failure.ts';
import type { Host } from '../../workspace/hosts.ts';
import { joinProse, resolveVersion, SHIPPED } from '../compare/versions.ts';
import type { Harness } from '../harness.ts';
import { AGENT, configureForTrials, createAgentVariant } from '../prepare/variants.ts';
import type { Variant } from '../types.ts';

/** The version that was delivered, so that the report can set its stored replies and its prompt beside today's. */
export async function prepareShipped(
  loaded: LoadedAgent,
  backend: Host,
  harness: Harness,
): Promise<{ variant: Variant; prompts: Record<string, string> } | undefined> {
  if (!readShipped(loaded.agent, backend) || !readSnapshot(loaded.agent)) return undefined;
  const { loaded: then, model } = resolveVersion(loaded, SHIPPED, backend);
  try {
    const variant = await createAgentVariant(configureForTrials(then, backend, model), backend, harness);
    const prompts = { [SHIPPED]: joinProse(then.source), [AGENT]: joinProse(loaded.source) };
    return { variant: { ...variant, label: SHIPPED }, prompts };
  } catch (error) {
    // An old version that can no longer be set up must not keep the new one from its verdict.
    if (error instanceof Failure) return undefined;
    throw error;
  }
}
