import type { Trigger } from '../../formats/suite.ts';
import type { CaseResult } from '../policy/cases.ts';
import { nameTrigger } from '../prepare/cases.ts';
import { isPicked } from '../run/trial.ts';
import type { ValidationSpec } from './spec.ts';

export interface TriggerResult extends Trigger {
  /** `null` until it has been tried. */
  picked: boolean | null;
}

/** Tries add up here too: a trigger is right only if it was right every time. */
export function summariseTriggers({ triggers, brief }: ValidationSpec, results: CaseResult[]): TriggerResult[] {
  return triggers.map((trigger) => {
    const tries = (results.find(({ id }) => id === nameTrigger(trigger))?.trials ?? []).map((result) =>
      isPicked(result, brief.name),
    );
    return { ...trigger, picked: tries.find((picked) => picked !== trigger.should) ?? tries[0] ?? null };
  });
}
