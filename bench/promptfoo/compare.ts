// Usage: npx tsx bench/promptfoo/compare.ts NODE_22 PATH/TO/node_modules/.bin/promptfoo
// Runs one suite in promptfoo and imports it here. Each imported test must ask the same, and pass the same scripted replies.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parse, stringify } from 'yaml';
import { importPath } from '../../scripts/cli/commands/import.ts';
import { create } from '../../scripts/cli/commands/new.ts';
import { readSuite } from '../../scripts/formats/suite.ts';
import { agentAt } from '../../scripts/workspace/agent.ts';
import { passesChecks } from '../../tests/support/passes-checks.ts';

const REPLIES = [
  { reply: 'Acme has 2,500 seats.', skills: ['seats'] },
  { reply: 'Sorry, acme has 2 or 500 seats.', skills: ['other'] },
  { reply: '12' },
  { reply: ' 12\n' },
  { reply: '\uFF11\uFF12' },
  { reply: '**So**rry, A\u200Bcme has 2,500 seats.' },
  { reply: 'About\n12' },
  { reply: '{"seats": 2500}' },
  { reply: '{"seats": "many"}' },
  { reply: '```json\n{"seats": 2500}\n```' },
];

function runPromptfoo(node, program, dir) {
  const off = ['TELEMETRY', 'UPDATE', 'SHARING', 'REMOTE_GENERATION'].map((name) => [`PROMPTFOO_DISABLE_${name}`, '1']);
  const env = { PATH: process.env.PATH, HOME: dir, ...Object.fromEntries(off) };
  const args = [program, 'eval', '--no-cache', '--no-write', '--no-table', '--no-share', '-o', 'results.json'];
  const { status, stdout, stderr } = spawnSync(node, args, { cwd: dir, env, encoding: 'utf8' });
  // 100 means that some tests failed.
  if (status !== 0 && status !== 100) throw new Error(`promptfoo did not run: ${stdout}${stderr}`);
  return JSON.parse(readFileSync(join(dir, 'results.json'), 'utf8')).results.results;
}

/** `no-` tests must be skipped. Every other needs a reply that passes and one that fails, or agreeing would show nothing. */
function findFaults(results, cases, dir) {
  const outcomes = new Map();
  const faults = results.flatMap(({ testCase: { description: id }, provider, prompt, success }) => {
    const [turn] = cases.find((one) => one.id === id)?.turns ?? [];
    if (id.startsWith('no-') || !turn)
      return id.startsWith('no-') === !turn ? [] : `${id}: ${turn ? 'imported' : 'skipped'}`;
    const { reply, skills = [] } = REPLIES[Number(provider.label)];
    const calls = skills.map((skill) => ({ name: 'Skill', input: { skill } }));
    const asked = prompt.raw.startsWith('[') ? JSON.parse(prompt.raw).at(-1).content : prompt.raw;
    outcomes.set(id, [...(outcomes.get(id) ?? []), success]);
    if (asked.trim() !== turn.prompt) return `${id}: promptfoo asks "${asked}", and the case "${turn.prompt}"`;
    if (passesChecks(dir, turn.checks, { reply, calls }) === success) return [];
    return `${id}: only ${success ? 'promptfoo' : 'the case'} passes ${JSON.stringify(reply)}`;
  });
  const untold = [...outcomes]
    .filter(([, all]) => new Set(all).size < 2)
    .map(([id]) => `${id}: every reply fares alike`);
  return { compared: [...outcomes.values()].flat().length, faults: [...new Set(faults), ...untold] };
}

async function compare(node, program, root) {
  const dir = join(root, 'suite');
  cpSync(import.meta.dirname, dir, { recursive: true });
  const file = join(dir, 'promptfooconfig.yaml');
  const providers = REPLIES.map((config, index) => ({ id: 'file://provider.mjs', label: String(index), config }));
  writeFileSync(file, stringify({ ...parse(readFileSync(file, 'utf8')), providers }));
  const results = runPromptfoo(node, program, dir);

  mkdirSync(join(root, 'generated-agents'));
  process.chdir(root);
  create('seats');
  const { json } = await importPath(file, { into: 'seats' });
  const { compared, faults } = findFaults(results, readSuite(agentAt(root, 'seats')).value.cases, root);
  console.log(`${json.added.length} tests imported, ${compared} results compared, ${faults.length} faults.`);
  for (const line of [...faults, ...json.skipped.map(({ where, why }) => `Skipped: ${where}: ${why}`)])
    console.log(line);
  process.exitCode = faults.length > 0 ? 1 : 0;
}

if (process.argv.length !== 4) throw new Error("Name Node 22's program, and then promptfoo's.");
const root = mkdtempSync(join(tmpdir(), 'agentspawn-promptfoo-'));
try {
  await compare(resolve(process.argv[2]), resolve(process.argv[3]), root);
} finally {
  rmSync(root, { recursive: true, force: true });
}
