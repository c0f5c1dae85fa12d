// Usage: npm run bench [-- GROUP...]. Each figure is measured beside its yardstick, in the same run.
import { buildProgram } from '../tests/support/pack.ts';
import { openSandbox } from '../tests/support/sandbox.ts';

const GROUPS = [
  'hooks',
  'validate',
  'reuse',
  'exam',
  'rows',
  'decisions',
  'faults',
  'rate-limit',
  'mcp',
  'audit',
  'real-use',
  'verify',
  'all',
  'examples',
  'lookup',
  'repository',
  'setup',
  'seen',
  'large-files',
  'files',
  'answers',
];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : GROUPS;

buildProgram();
console.log('The model is scripted, so these figures are overhead, and say nothing of quality.');
for (const group of chosen) {
  if (!GROUPS.includes(group)) throw new Error(`There is no benchmark "${group}". Choose from: ${GROUPS.join(', ')}.`);
  const box = await openSandbox({ pack: true });
  try {
    console.log(`\n${group}`);
    for await (const { name, value, most, unit, detail } of (await import(`./${group}.ts`)).default(box)) {
      const isMet = value <= most;
      if (!isMet) process.exitCode = 1;
      const figures = [
        `${value.toFixed(2)} ${unit}`.padEnd(14),
        `at most ${most}`.padEnd(14),
        (isMet ? 'met' : 'MISSED').padEnd(7),
      ];
      console.log(`  ${name.padEnd(52)}${figures.join('')}${detail}`);
    }
  } finally {
    await box.close();
  }
}
