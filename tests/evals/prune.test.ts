import { expect, test } from 'vitest';
import { pruneRecords } from '../../scripts/api/prune.ts';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { answerRows, examFiles, parseRow } from '../support/exam.ts';
import { definitionOf, PROMPT } from '../support/greeter.ts';
import { openLab } from '../support/scratch.ts';

/** Each version writes a file of its own, and version 2 fails a case. */
function openVersions() {
  const lab = openLab({ files: examFiles({ heldOut: 20, brief: { tools: ['Write'] } }) });
  const open = lab.dependencies;
  lab.use = async (version, command = 'validate') => {
    lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Version ${version}.`));
    lab.respond = (turn) =>
      parseRow(turn.prompt)
        ? answerRows(() => true)(turn)
        : { reply: version === 2 && !lab.behaves ? 'No.' : 'ok', files: { own: `${version}`, same: 'Same.' } };
    const dependencies = open();
    lab.dependencies = () => dependencies;
    const result = await lab[command]({ with: ['model:haiku'] });
    pruneRecords(lab.agent, lab.storages.records, command, dependencies.usedVariants);
    return result;
  };
  return lab;
}

test('the trials of old versions go, with their files, and all that a verdict, comparison or history needs stays', async () => {
  const lab = openVersions();
  const countStored = (folder) => lab.storages.records.listAll(folder).length;
  await lab.use(30);
  for (const path of lab.storages.records.listAll('uses')) lab.storages.records.remove(path);
  await lab.use(1);
  lab.approve();
  await deliver(planDelivery(lab.agent));
  await lab.use(20, 'compare');
  for (const version of [2, 3, 4, 5, 6, 7]) await lab.use(version);
  const stored = { trials: countStored('trials'), blobs: countStored('blobs') };
  for (const version of [8, 9, 10]) await lab.use(version);
  expect({ trials: countStored('trials'), blobs: countStored('blobs') }).toEqual(stored);

  for (const version of [6, 1, 30]) expect((await lab.use(version)).calls).toBe(0);
  expect((await lab.use(20, 'compare')).calls).toBe(0);
  expect(await lab.use(3)).toMatchObject({ calls: 5, exam: { attempts: 10 } });
  lab.behaves = true;
  expect((await lab.use(2)).verdict).toBe('no-ship');
});
