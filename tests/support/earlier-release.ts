import { readVerdict, writeVerdict } from '../../scripts/workspace/evidence.ts';
import type { Host } from '../../scripts/workspace/hosts.ts';

function withoutSetup(dependencies, edit) {
  const { store, openExam } = dependencies;
  const saveTrial = store.saveTrial.bind(store);
  store.saveTrial = (trial) => {
    trial.environment.setup = undefined;
    saveTrial(edit(trial));
  };
  return { ...dependencies, openExam: () => withoutSetup(openExam(), edit) };
}

/** Such a release noted no set-up on a trial, and an older one on the verdict. */
export async function validateAsEarlierRelease(
  lab,
  options: { backend?: Host; trials?: number } = {},
  edit = (trial) => trial,
) {
  const { backend = 'claude' } = options;
  const { dependencies } = lab;
  lab.dependencies = () => withoutSetup(dependencies.call(lab), edit);
  const result = await lab.validate(options);
  lab.dependencies = dependencies;
  const record = readVerdict(lab.agent, backend);
  writeVerdict(lab.agent, { ...record, environment: { ...record.environment, setup: 2 } });
  return result;
}
