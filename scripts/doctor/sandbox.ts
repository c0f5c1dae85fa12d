import { diagnoseSandbox } from '../backends/sandbox.ts';
import { type Diagnosis, ok, warn } from './diagnosis.ts';

export async function checkSandbox(): Promise<Diagnosis> {
  const obstacle = await diagnoseSandbox();
  return obstacle
    ? warn('sandbox', `In trials, shell commands and \`run\` checks would run as you, with no sandbox. ${obstacle}`)
    : ok('sandbox', 'In trials, shell commands and `run` checks are confined.');
}
