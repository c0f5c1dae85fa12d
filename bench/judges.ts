// Usage: npx tsx bench/judges.ts FOLDER, where FOLDER is `data/` of github.com/ehsk/OpenQA-eval (Kamalloo et al., 2023).
// Draws exams from NQ301's answers, with the people's labels as marks and a recorded judge's verdicts as grades.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { createRandom, simulateExams } from '../tests/support/judges.ts';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Give the folder that holds NQ301_human.tsv, NQ301_gpt-4.tsv and NQ301_BEM.tsv.');

/** Whether each answer is acceptable, by its question and its text. Those with no yes or no are left out. */
function readVerdicts(name, column) {
  const text = readFileSync(join(folder, `NQ301_${name}.tsv`), 'utf8');
  // The people's file does not escape its quotes, and `fastMode` reads them as text.
  const { data, errors } = Papa.parse(text, {
    delimiter: '\t',
    header: true,
    skipEmptyLines: true,
    fastMode: name === 'human',
  });
  if (errors[0]) throw new Error(`NQ301_${name}.tsv, row ${errors[0].row}: ${errors[0].message}`);
  return new Map(
    data.flatMap((row) => {
      const verdict = /^(yes|no)\b/i.exec(row[column] ?? '')?.[1].toLowerCase();
      const key = `${row.Question}\t${row['Model answer']}`.toLowerCase();
      return verdict ? [[key, verdict === 'yes']] : [];
    }),
  );
}

const percent = (share) => `${(share * 100).toFixed(1)}%`;
const people = readVerdicts('human', 'Acceptable?');
const judges = { 'GPT-4': readVerdicts('gpt-4', 'gpt-4'), BEM: readVerdicts('BEM', 'Acceptable?') };

console.log('| Judge | Answers | Truth | Judge says | Corrected | Own interval holds | Corrected holds | Its width |');
console.log('|---|---|---|---|---|---|---|---|');
for (const [name, verdicts] of Object.entries(judges)) {
  const pool = [...people].flatMap(([key, isGood]) => (verdicts.has(key) ? { isGood, passed: verdicts.get(key) } : []));
  const truth = pool.filter(({ isGood }) => isGood).length / pool.length;
  const random = createRandom(301);
  const draw = () => pool[Math.floor(random() * pool.length)];
  const { judged, corrected, judgeHolds, correctedHolds, width } = simulateExams({
    draw,
    truth,
    rows: 300,
    marks: 40,
    exams: 10_000,
  });
  const shares = [truth, judged, corrected, judgeHolds, correctedHolds].map(percent);
  console.log(`| ${[name, pool.length, ...shares, `${Math.round(width * 100)} points`].join(' | ')} |`);
}
