import { measureDrift } from '../../agent/drift.ts';
import type { LoadedAgent } from '../../agent/load.ts';
import { findSplitFlaws } from '../../dataset/older-split.ts';
import { findExam, hasKind, listRowGates } from '../../dataset/rows.ts';
import { findStrayLabels } from '../../dataset/stray-labels.ts';
import type { Brief } from '../../formats/brief.ts';
import type { Gate, Suite, Trigger } from '../../formats/suite.ts';
import { TIERS } from '../../formats/tiers.ts';
import { resolveModel } from '../../render/blueprint.ts';
import { sourceHash } from '../../workspace/agent.ts';
import { readVerdict } from '../../workspace/evidence.ts';
import { Failure } from '../../workspace/failure.ts';
import { findForm } from '../../workspace/forms.ts';
import type { Host } from '../../workspace/hosts.ts';
import { programPath } from '../../workspace/records.ts';
import { createVersionVariant, joinProse, resolveVersion, SHIPPED } from '../compare/versions.ts';
import type { Dependencies } from '../dependencies.ts';
import { type Finding, finding, findingIf } from '../findings.ts';
import { type CaseSource, openCaseSource, toSuiteCases, toTriggerCase } from '../prepare/cases.ts';
import { skipOwnRows, skipUsedRows } from '../prepare/own-rows.ts';
import {
  configureForTrials,
  createAgentVariant,
  createBaselineVariant,
  createParentVariant,
  isModelForced,
  listUnenforced,
} from '../prepare/variants.ts';
import { type Shard, selectShard } from '../shards.ts';
import type { Assignment, Case, JudgeMarks, Spec, Variant } from '../types.ts';

export interface Selection {
  backend: Host;
  cases?: string[];
  trials?: number;
  shard?: Shard;
  baseline: boolean;
  /** False leaves the exam for later. */
  exam?: boolean;
  fresh?: boolean;
  model?: string;
  judgeModel?: string;
  userModel?: string;
}

/** All that is known of a validation before any trial is read. */
export interface ValidationSpec extends Spec {
  userModel?: string;
  /** The agent, the baseline, the parent, and the version that shipped if there is one. */
  variants: [Variant, Variant, Variant, ...Variant[]];
  brief: Brief;
  /** The trials that each case needs. */
  trials: number;
  triggers: Trigger[];
  /** Those granted whose calls this back end reports. */
  observedTools: string[];
  /** The agent's front matter, and whether it has files beside it. */
  definition: Record<string, unknown>;
  hasOwnFiles: boolean;
  /** The prose of the version that shipped, and today's. */
  prompts?: { shipped: string; current: string };
  /** The `--model`, where that is not the agent's own. */
  otherModel?: string;
  /** False for a comparison on another model, which leaves the agent's verdict as it was. */
  recorded: boolean;
  /** What no trial of this set-up can show. */
  caveats: Finding[];
  /** The user's marks that the judging follows. */
  marks: JudgeMarks;
  shard?: Shard;
  /** In ms since 1970. */
  startedAt: number;
  /** Where the report and the transcripts go. */
  outputDir: string;
}

function refuseUnknownCase({ cases }: Suite, ids: string[] = []): void {
  const unknown = ids.find((id) => cases.every((testCase) => testCase.id !== id));
  if (!unknown) return;
  throw new Failure(
    'usage',
    `The suite has no case "${unknown}". Name one of: ${cases.map(({ id }) => id).join(', ')}.`,
  );
}

/** `--model` gives a verdict only where nothing else has, so that nobody can try models until one passes. */
function decidesVerdict(loaded: LoadedAgent, { backend, model }: Selection): boolean {
  const own = resolveModel(loaded, backend);
  if (!model || model === own) return true;
  if (own) return false;
  const last = readVerdict(loaded.agent, backend);
  return last?.source !== sourceHash(loaded.agent) || last.model === model || last.environment.models.length === 0;
}

function listCaveats(loaded: LoadedAgent, variant: Variant, marks: JudgeMarks): Finding[] {
  const template = findExam(loaded)?.template;
  const flaws = template && loaded.examples && findSplitFlaws(loaded.examples, template);
  const listJudged = (gates: Gate[]): Gate[] =>
    gates.filter(({ checks }) => checks.some(({ kind }) => kind === 'judge'));
  const skipsJudge = template && listJudged(listRowGates(loaded.suite, template)).length === 0;
  const isJudged = template && (hasKind(template, 'judge') || hasKind(template, 'expect'));
  const examples = marks.examples.length;
  const stray = findStrayLabels(loaded.agent, loaded);
  const drift = measureDrift(loaded);
  const rules = (loaded.doubts ?? []).map(({ rule }) => rule);
  return [
    ...findingIf(rules.length, 'lint-doubts', { rules }),
    ...listUnenforced(loaded, variant.backend).map((message) => finding('unenforced', { message })),
    ...listJudged(skipsJudge ? loaded.suite.gates : []).map(({ id }) => finding('exam-gate-unjudged', { gate: id })),
    ...findingIf(isJudged && examples, 'judge-examples', { examples }),
    ...(stray ? [finding('stray-labels', stray)] : []),
    ...(drift ? [finding('ref-behind', { agent: loaded.agent.name, ...drift })] : []),
    ...(flaws ? [finding('exam-look-alikes', flaws)] : []),
    ...findingIf(isModelForced(loaded, variant), 'forced-model', { model: variant.modelName }),
  ];
}

/** The version that was delivered, so that the report can set its stored replies and its prompt beside today's. */
async function prepareShipped(
  loaded: LoadedAgent,
  backend: Host,
  cases: Case[],
  dependencies: Dependencies,
): Promise<{ variant: Variant; prompts: ValidationSpec['prompts'] } | undefined> {
  try {
    const version = resolveVersion(loaded, SHIPPED, backend);
    // Where no copy was kept, the agent stands in for itself, and there is nothing to set beside it.
    if (version.loaded === loaded) return undefined;
    const created = await createVersionVariant(version, backend, dependencies);
    const own = skipOwnRows(created, cases, dependencies.blobs, version.loaded.examples, loaded.examples);
    const variant = skipUsedRows(own, cases, dependencies.blobs, version.loaded);
    return { variant, prompts: { shipped: joinProse(version.loaded.source), current: joinProse(loaded.source) } };
  } catch (error) {
    // A version that never shipped, or can no longer be set up, must not keep the new one from its verdict.
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

/** `source` makes further cases that start as the suite's do. */
export async function buildValidationSpec(
  loaded: LoadedAgent,
  selection: Selection,
  dependencies: Dependencies,
): Promise<{ spec: ValidationSpec; source: CaseSource }> {
  const { agent, brief, suite } = loaded;
  const { backend, model, fresh, judgeModel, shard } = selection;
  refuseUnknownCase(suite, selection.cases);
  const config = configureForTrials(loaded, backend, model);
  const source = openCaseSource(loaded, dependencies.blobs, selection.userModel);
  const cases = toSuiteCases(source);
  const whole = await createAgentVariant(config, backend, dependencies);
  // The baseline has the same agents under it, so it is made from this one.
  const created = skipUsedRows(whole, cases, dependencies.blobs, loaded);
  const own = skipOwnRows(created, cases, dependencies.blobs, loaded.examples);
  const baseline = createBaselineVariant(created, loaded, config, dependencies);
  const parent = createParentVariant(whole, loaded, config);
  const shipped = await prepareShipped(loaded, backend, cases, dependencies);

  const triggers = findForm(brief).triggerHosts.includes(backend) ? suite.triggers : [];
  const triggerCases = triggers.map((trigger) => toTriggerCase(source, trigger, brief.name));
  const compared = cases.filter(({ kind }) => selection.baseline && kind === 'representative');
  const trials = suite.trials ?? TIERS[brief.tier].trials;
  const selected = new Set([...selectShard(cases, shard), ...selectShard(triggerCases, shard)]);
  const assign = ({ label }: Variant, to: Case[], required: number, wanted = required): Assignment[] =>
    to.map(({ id }) => ({
      variant: label,
      case: id,
      required,
      wanted: !selected.has(id) || selection.cases?.includes(id) === false ? 0 : wanted,
    }));

  const spec: ValidationSpec = {
    variants: [own, baseline, parent, ...(shipped ? [shipped.variant] : [])],
    cases: [...cases, ...triggerCases],
    assignments: [
      ...assign(own, cases, trials, selection.trials),
      ...assign(baseline, compared, 1),
      ...assign(parent, triggerCases, 1),
      ...(shipped ? assign(shipped.variant, cases, 1, 0) : []),
    ],
    fresh,
    judgeModel,
    userModel: selection.userModel,
    brief,
    trials,
    triggers,
    observedTools: config.tools.filter((tool) => dependencies.executor.observes(backend, tool)),
    definition: loaded.source.definition.data,
    hasOwnFiles: loaded.source.files.length > 1,
    prompts: shipped?.prompts,
    otherModel: model === resolveModel(loaded, backend) ? undefined : model,
    recorded: decidesVerdict(loaded, selection),
    caveats: listCaveats(loaded, own, source.marks),
    marks: source.marks,
    shard,
    startedAt: Date.now(),
    outputDir: programPath(agent),
  };
  return { spec, source };
}
