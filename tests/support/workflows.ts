// Runs the steps of action.yml as a runner would, with the inputs that the manual's workflows give it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { parse } from 'yaml';
import { ROOT } from './pack.ts';

export const MANUAL = readFileSync(join(ROOT, 'docs/team.md'), 'utf8');
export const ACTION = parse(readFileSync(join(ROOT, 'action.yml'), 'utf8'));
export const WORKFLOWS = [...MANUAL.matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => text);
export const USES = 'OWNER/agentspawn@COMMIT';

/** The expressions used here are JavaScript too, but for the hyphens in names. */
const evaluate = (expression, context) => runInNewContext(expression.replace(/\.(\w+-[\w-]+)/g, "['$1']"), context);
const fill = (value, context) =>
  String(value).replace(/\$\{\{(.*?)\}\}/g, (_, inner) => evaluate(inner, context) ?? '');
const fillAll = (values = {}, context = {}) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, fill(value, context)]));

/** What a job of the manual passes to the action. */
export function readInputs(job, context?) {
  const { steps } = WORKFLOWS.map((text) => parse(text).jobs[job]).find(Boolean);
  return fillAll(steps.find(({ uses }) => uses === USES).with, context);
}

/** Gives the result of the first step that fails, or else of the last, with the job's summary. */
export async function runAction(box, given, { cwd = box.workspace, base = '', env = {} } = {}) {
  const defaults = Object.entries<{ default?: string }>(ACTION.inputs).map(([name, input]) => [
    name,
    input.default ?? '',
  ]);
  const context = {
    inputs: { ...Object.fromEntries(defaults), ...given },
    github: { base_ref: base, event: { merge_group: {} } },
  };
  const summary = box.put(`${cwd}.summary`, '');
  const runner = { GITHUB_ACTION_PATH: ROOT, GITHUB_STEP_SUMMARY: summary, RUNNER_TEMP: box.env.TMPDIR };
  let result = { code: 0, stdout: '', stderr: '' };
  for (const step of ACTION.runs.steps) {
    if (result.code !== 0 || !evaluate(step.if, context)) continue;
    result = await box.run(['bash', '--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], {
      cwd: join(cwd, fill(step['working-directory'] ?? '.', context)),
      env: { ...runner, ...env, ...fillAll(step.env, context) },
    });
  }
  return { ...result, summary: box.read(summary) };
}
