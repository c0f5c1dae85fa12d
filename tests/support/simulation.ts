// Builds of an agent whose true accuracy is known, taken through the real pipeline on the in-memory back end.
import { createHash } from 'node:crypto';
import { examFiles, parseRow } from './exam.ts';
import { definitionOf, PROMPT } from './greeter.ts';
import { memoryStorages } from './memory.ts';

/** From 0 to 1, and always the same for the same seed. */
export const draw = (...seed) => createHash('sha256').update(seed.join()).digest().readUInt32BE() / 2 ** 32;

/**
 * The attempt on which each build ships, or 0. Every attempt is a new wording that is right as often as the last.
 * With no `heldOut` rows, the suite's five cases decide alone, as at Tier 1.
 */
export async function simulateBuilds(lab, { accuracy, heldOut, builds, attempts }) {
  for (const [path, content] of Object.entries(heldOut ? examFiles({ heldOut }) : {})) lab.put(path, content);
  const shipped = [];
  for (let build = 0; build < builds; build++) {
    lab.storages = memoryStorages();
    shipped[build] = 0;
    for (let attempt = 1; attempt <= attempts && !shipped[build]; attempt++) {
      const isRight = (task) => draw(accuracy, build, attempt, task) < accuracy;
      lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT} Wording ${attempt}.`));
      lab.respond = ({ prompt }) => {
        const row = parseRow(prompt);
        if (row) return isRight(row.number) ? row.label : row.wrong;
        return heldOut || isRight(prompt) ? 'ok' : 'No.';
      };
      if ((await lab.validate({ maxCost: 1000 })).verdict === 'ship') shipped[build] = attempt;
    }
  }
  return shipped;
}

/**
 * Whether each run of `tune` on 100 practice rows reports an improvement. Every wording is right on its own random
 * `accuracy` of the rows, except that the words "Look twice" raise it to 95%. They are proposed in `plantedRound`.
 */
export async function simulateTuning(lab, { accuracy, runs, plantedRound }) {
  for (const [path, content] of Object.entries(examFiles({ practice: 100 }))) lab.put(path, content);
  const improved = [];
  for (let run = 0; run < runs; run++) {
    let round = 0;
    lab.storages = memoryStorages();
    lab.propose = () => ({
      edits: [{ file: 'agent.md', old: '', new: ++round === plantedRound ? 'Look twice.' : `Wording ${round}.` }],
      why: 'A scripted proposal.',
    });
    lab.respond = ({ prompt, instructions }) => {
      const row = parseRow(prompt);
      const share = instructions.includes('Look twice') ? 0.95 : accuracy;
      return row && (draw(run, instructions, row.number) < share ? row.label : row.wrong);
    };
    const { diff } = await lab.tune();
    improved.push(plantedRound ? diff.includes('Look twice') : diff !== '');
  }
  return improved;
}
