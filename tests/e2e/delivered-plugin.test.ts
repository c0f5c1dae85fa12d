// An agent and a skill in a team's plugin, from their trials to a colleague's install, on the real client.
import { cpSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROWS_OPENING } from '../../scripts/lookup/names.ts';
import { bash, converse, delegate, read, skill } from '../support/conversation.ts';
import { answerRows, lookupExamFiles } from '../support/exam.ts';
import { briefOf, definitionOf, succeed } from '../support/greeter.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';

const PLUGIN = { target: 'plugin', plugin: '../acme', goal: 85, lookup: 2 };
const ROW = 'Where is my lamp?';
const hook = (command) => [{ hooks: [{ type: 'command', command }] }];
const readNamed = (name) => (request) => read(new RegExp(`See (/[^"]*?${name})`).exec(request.raw)[1]);
const showsRows = ({ raw }) => raw.includes(ROWS_OPENING) && raw.includes(ROW);

function openGreeter(box) {
  const hooks = { Stop: hook(`sh \${AGENT_DIR}/scripts/stop.sh # counts`) };
  return openLabIn(box, {
    files: {
      ...lookupExamFiles({ brief: { ...PLUGIN, tools: ['Read(src/**)', 'Bash(git log *)'] } }),
      'agent.md': definitionOf('greeter', { hooks }, `Route it. See \${AGENT_DIR}/docs/one.md`),
      'docs/one.md': `Go on to \${AGENT_DIR}/docs/two.md`,
      'docs/two.md': 'Say ahoy.',
      'scripts/stop.sh': 'echo stopped >> stops.txt',
      'skills/wave/SKILL.md': '---\nname: wave\ndescription: Use to wave.\n---\nWave with both hands.\n',
    },
  });
}

function openSorter(box) {
  return openLabIn(box, {
    name: 'sorter',
    source: false,
    files: {
      ...lookupExamFiles(),
      'design-brief.md': briefOf('sorter', { ...PLUGIN, kind: 'skill' }),
      'SKILL.md': definitionOf('sorter', {}, `Sort it. See \${CLAUDE_SKILL_DIR}/references/bins.md`),
      'references/bins.md': 'Four bins.',
    },
  });
}

/** One trial of each, on the real client. Gives the last request of each. */
async function tryEach(box) {
  const scripts = {
    greeter: [readNamed('one.md'), bash('touch x')],
    sorter: [skill('acme:sorter', 'my lamp'), readNamed('bins.md')],
  };
  const lastRequests = {};
  for (const [name, steps] of Object.entries(scripts)) {
    box.model.respond = (request) => {
      lastRequests[name] = request;
      const step = steps.shift();
      return typeof step === 'function' ? step(request) : step;
    };
    const { stderr } = await box.agentspawn(`validate ${name} --case one --trials 1 --no-baseline`);
    expect(stderr).toContain('one: passed');
  }
  return lastRequests;
}

test('in trials and once installed, they have their files, rows and limits, and nobody else has those', async () => {
  const box = await sandbox();
  box.put('../acme/hooks/hooks.json', { hooks: { SessionStart: hook('touch started.txt') } });
  const [greeter, sorter] = [openGreeter(box), openSorter(box)];

  const trials = await tryEach(box);
  expect(trials.greeter.raw).toMatch(/acme:greeter-wave.*Go on to .*This agent is limited to Bash\(git log/s);
  expect(trials.sorter.raw).toContain('Four bins.');
  expect(trials.greeter.raw).toContain(ROWS_OPENING);
  expect(showsRows(trials.sorter)).toBe(true);

  const route = answerRows(() => true);
  greeter.respond = route;
  sorter.respond = (turn) => ({ reply: route(turn) || 'ok', calls: [{ name: 'Skill', input: { skill: 'sorter' } }] });
  for (const lab of [greeter, sorter]) await lab.validate();
  // Both edit the manifest, and `verify` would miss the entry that one of them lost.
  await Promise.all(['greeter', 'sorter'].map((name) => succeed(box, `deliver ${name}`)));
  await succeed(box, 'verify');

  // A colleague has the plugin in another place, whose name is no plain word or pattern.
  const copy = box.path("../the [team's] copy");
  renameSync(box.path('../acme'), copy);
  const options = { cwd: box.path('../shop'), env: { HOME: box.path('../new-home') } };
  box.put('../new-home/.keep', '');
  box.put('../shop/secret.txt', 'A secret.');
  for (const args of [
    ['validate', copy, '--strict'],
    ['marketplace', 'add', copy],
    ['install', 'acme@acme'],
  ]) {
    const { code, stdout, stderr } = await box.run(['claude', 'plugin', ...args], options);
    expect(code, stdout + stderr).toBe(0);
  }

  const chat = converse(box, { ...options, bypass: false, args: ['--allowedTools', 'Bash'] });
  const { requests, results, sent } = await chat.say(
    'Route my mail.',
    [
      delegate('acme:greeter', 'my lamp'),
      bash('touch parent.txt'),
      skill('acme:sorter', 'my kettle'),
      readNamed('bins.md'),
    ],
    [readNamed('one.md'), read('agent-files/greeter/docs/two.md'), read('secret.txt'), bash('touch agent.txt')],
  );
  expect(results.slice(0, 4)).toEqual([
    expect.stringContaining('Go on to agent-files/greeter/docs/two.md'),
    expect.stringContaining('Say ahoy.'),
    expect.stringContaining('This agent is limited to Read(src/**)'),
    expect.stringContaining('This agent is limited to Bash(git log *)'),
  ]);
  expect(showsRows(requests.find(({ inSubagent }) => inSubagent))).toBe(true);
  expect(sent).toMatch(/Charged twice for a kettle.*Four bins\./s);
  expect(readdirSync(options.cwd).sort()).toEqual(['parent.txt', 'secret.txt', 'started.txt', 'stops.txt']);
  expect(box.read('../shop/stops.txt')).toBe('stopped\n');

  cpSync(box.path('../new-home/.claude/projects'), join(box.home, '.claude/projects'), { recursive: true });
  for (const name of ['greeter', 'sorter']) {
    const { json } = await succeed(box, `review ${name} --real --no-page --json`);
    expect(json.real, name).toMatchObject({ runs: 1, others: 0 });
  }
  await succeed(box, ['regress', 'greeter', '--from', chat.session, '--check', 'reply contains `shipping`']);
  expect(greeter.read('evals/test-cases.md')).toContain('> my lamp');
});
