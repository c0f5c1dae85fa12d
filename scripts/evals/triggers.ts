import type { Trigger } from '../formats/suite.ts';
import { READ_TOOLS } from '../formats/tools.ts';
import { hashValue } from '../workspace/hash.ts';
import { loadTrials } from './store.ts';
import type { Subject } from './subject.ts';
import type { Script } from './trial.ts';

/** The parent may look around first. After this many calls it has plainly chosen to do the work itself. */
const MAX_CALLS = 6;

export interface TriggerResult extends Trigger {
  /** `null` until it has been tried. */
  picked: boolean | null;
}

/** Only Claude Code subagents are picked by their description. */
export function triggersOf({ brief, suite, backend }: Subject): Trigger[] {
  return brief.target !== 'standalone' && backend.name === 'claude' ? suite.triggers : [];
}

function picks(subject: Subject, call: { name: string; input: unknown }): boolean {
  return call.name === 'Agent' && (call.input as { subagent_type?: string }).subagent_type === subject.agent.name;
}

/** The parent sees only the name, description and tools, so an edit to the prompt keeps these results. */
export function triggerKey({ agent, source, arms, fixtureTree }: Subject, { prompt }: Trigger): string {
  return hashValue([
    'trigger',
    agent.name,
    source.definition.data.description,
    arms.baseline.turn.tools,
    fixtureTree,
    prompt,
  ]).slice(0, 24);
}

/** A parent conversation with the agent installed. It is cut off at the choice, so the agent itself is not paid for. */
export function triggerScript(subject: Subject, trigger: Trigger): Script {
  let calls = 0;
  return {
    key: triggerKey(subject, trigger),
    tree: { ...subject.fixtureTree, ...subject.arms.agent.files },
    turn: { tools: ['Agent', ...READ_TOOLS] },
    prompts: [trigger.prompt],
    watch: (event) => event.type === 'call' && (picks(subject, event) || ++calls >= MAX_CALLS),
  };
}

/** Tries add up here too: a trigger is right only if it was right every time. */
export function triggerResults(subject: Subject): TriggerResult[] {
  return triggersOf(subject).map((trigger) => {
    const tries = loadTrials(subject, triggerKey(subject, trigger)).map((trial) =>
      trial.turns.some((turn) => turn.calls.some((call) => picks(subject, call))),
    );
    return { ...trigger, picked: tries.find((picked) => picked !== trigger.should) ?? tries[0] ?? null };
  });
}
