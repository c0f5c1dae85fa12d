// An agent with `lookup` on Codex and Gemini: the rows that reach the model in a trial, in real use, in `run` and from the MCP server.
import { mkdirSync, readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { GEMINI_TOOL } from '../../scripts/lookup/hosts.ts';
import { shellWord } from '../../scripts/workspace/text.ts';
import { ACTS } from '../support/backends.ts';
import { answerRows, lookupExamFiles } from '../support/exam.ts';
import { definitionOf, PROMPT, succeed } from '../support/greeter.ts';
import { connect } from '../support/mcp.ts';
import { openLabIn, sandbox } from '../support/scratch.ts';

const TASK = "My lamp isn't a $(touch x) `kettle`, says @ann.";
const CASE = `## Case lookup\n\n> ${TASK}\n\n- reply contains \`ok\`\n- tool \`Bash(node *)\` not called\n- files unchanged\n`;

const SPAWN = {
  codex: { tool: 'spawn_agent', namespace: 'multi_agent_v1', input: { agent_type: 'greeter', message: TASK } },
  gemini: { tool: 'invoke_agent', input: { agent_name: 'greeter', prompt: TASK } },
};
const LOAD = {
  codex: ACTS.codex.read('.codex/skills/greeter/SKILL.md'),
  gemini: { tool: 'activate_skill', input: { name: 'greeter' } },
};

const listStrings = (value) => (typeof value === 'object' ? Object.values(value ?? {}).flatMap(listStrings) : [value]);
const readText = (request) => listStrings(request.body).join('\n');
const readRows = (request) => readText(request).match(/\{"input":.*\}/g) ?? [];

/** A model that does what its instructions say, in the folder that they say. Without them, it calls on the agent. */
function obey(box, host, { isSkill, root, attempts }) {
  // On Codex the task goes in as it is, with no escapes that a model could forget.
  const written = host === 'codex' ? TASK : shellWord(TASK);
  let onAnswer: () => void;
  const answered = new Promise<void>((done) => (onAnswer = done));
  box.model.respond = async (request) => {
    const text = readText(request);
    const hasActed = request.results.length > 0;
    if (!text.includes(PROMPT) && !hasActed) return (isSkill ? LOAD : SPAWN)[host];
    // Codex would end its subagent along with the parent.
    if (!text.includes(PROMPT)) return answered.then(() => 'ok');
    const [, command] = /```sh\n([^`]*lookup\.cjs[^`]*)\n```/.exec(text) ?? [];
    const done = request.results.length - Number(isSkill);
    if (done < attempts.length) return attempts[done];
    if (done === attempts.length) {
      if (text.includes(`call \`${GEMINI_TOOL}\``)) return { tool: GEMINI_TOOL, input: { text: TASK } };
      const step = command && ACTS[host].shell(command.replace(host === 'codex' ? 'TASK' : "'TASK'", () => written));
      if (step) return { ...step, input: { ...step.input, ...(root && host === 'codex' && { workdir: root }) } };
    }
    onAnswer();
    return request.tools.includes('complete_task') ? { tool: 'complete_task', input: { result: 'ok' } } : 'ok';
  };
}

async function deliverAgent(host, brief, attempts = []) {
  const box = await sandbox();
  mkdirSync(box.path('../shop/below'), { recursive: true });
  const isSkill = brief.kind === 'skill';
  const projects = brief.target === 'project' ? { projects: ['../shop'] } : {};
  const files = lookupExamFiles({ brief: { lookup: 2, hosts: [host], tools: [], ...projects, ...brief }, more: CASE });
  const skill = isSkill ? { 'SKILL.md': definitionOf() } : {};
  const lab = openLabIn(box, { source: !isSkill, files: { ...files, ...skill } });
  const load =
    host === 'codex'
      ? { name: 'Bash', input: { command: LOAD.codex.input.cmd }, output: definitionOf() }
      : { name: 'Skill', input: { name: 'greeter' } };
  lab.respond = (turn) => ({ reply: answerRows(() => true)(turn) ?? 'ok', calls: isSkill ? [load] : [] });
  await lab.validate({ backend: host });
  const delivered = await succeed(box, 'deliver greeter');
  expect(delivered.stdout + delivered.stderr).toContain(`To look up past work on ${host}, it needs Node.js`);

  /** What the agent had been shown when it answered, and after how many requests of its own. */
  const capture = async (route, root?) => {
    box.model.requests.length = 0;
    obey(box, host, { isSkill, root, attempts: attempts.splice(0) });
    await route();
    const own = box.model.requests.filter((request) => readText(request).includes(PROMPT));
    return { rows: readRows(own.at(-1)), requests: own.length };
  };
  const trial = await capture(async () => {
    const { json } = await box.agentspawn(
      `validate greeter --backend ${host} --case lookup --trials 1 --no-baseline --json`,
    );
    expect(
      json.cases.find(({ id }) => id === 'lookup'),
      JSON.stringify([json.errors, json.reasons]),
    ).toMatchObject({ status: 'passed' });
    if (!isSkill) return;
    expect(json.choices.chosenAndRight).toBe(1);
    expect(box.model.requests[0].raw).toContain('greeter/SKILL.md');
  });
  expect(trial.rows).toHaveLength(2);
  expect(trial.rows.join()).toContain('Where is my lamp');
  return { box, trial, capture };
}

const CODEX = ['codex', 'exec', '--skip-git-repo-check', '--sandbox', 'read-only'];
const RUN = ['run', 'greeter', TASK];

test.for(['project', 'user', 'standalone'])('a %s agent on codex gets the same rows on every route', async (target) => {
  const { box, trial, capture } = await deliverAgent('codex', { target, tools: ['Read'] });
  const root = box.path(target === 'standalone' ? 'generated-agents/greeter' : '../shop');
  const cwd = box.path(`${root}/below`);
  mkdirSync(cwd, { recursive: true });
  if (target === 'project') await box.run(['git', 'init'], { cwd: root });
  const argv = [...CODEX, ...(target === 'project' ? ['--trust'] : []), '-'];
  expect(await capture(() => box.run(argv, { cwd, input: TASK }), root)).toEqual(trial);
  if (target !== 'user') return;
  expect(await capture(() => succeed(box, [...RUN, '--cwd', cwd]))).toEqual(trial);
  const { run } = await connect(box, { AGENT_PERMISSION: 'read-only' });
  const warning = 'The agent did not look up past work for this task.';
  const serve = async () => expect((await run('greeter', TASK, { cwd })).warnings).not.toContain(warning);
  expect(await capture(serve)).toEqual(trial);
  expect(readdirSync(cwd)).toEqual([]);
  box.model.respond = () => 'ok';
  expect((await run('greeter', TASK, { cwd })).warnings).toContain(warning);
});

test('`run` on codex gives an agent with no tools its rows, and no shell', async () => {
  const { box, trial, capture } = await deliverAgent('codex', {});
  expect(await capture(() => succeed(box, RUN))).toEqual({ rows: trial.rows, requests: 1 });
  expect(box.model.requests[0].tools).not.toContain('exec_command');
});

test('a subagent on gemini gets the same rows from its one tool, on every route', async () => {
  const { box, trial, capture } = await deliverAgent('gemini', {});
  const cwd = box.path('../shop/below');
  expect(await capture(() => box.run(['gemini', '--skip-trust'], { cwd, input: 'Delegate.' }))).toEqual(trial);

  const file = '../home/.gemini/settings.json';
  const own = { mcpServers: { own: { command: 'touch', args: [box.path('started')] } } };
  const settings = `// Mine.\n${JSON.stringify({ ...JSON.parse(box.read(file)), ...own })}`;
  box.put(file, settings);
  const { run } = await connect(box, { AGENT_PERMISSION: 'read-only' });
  expect(await capture(() => run('greeter', TASK, { cwd }))).toEqual(trial);
  expect(box.model.requests[0].tools).toEqual([GEMINI_TOOL]);
  expect(box.read(file)).toBe(settings);
  expect(box.has('started')).toBe(false);
});

test('a standalone agent on gemini gets the same rows with its task, on every route', async () => {
  const { box, trial, capture } = await deliverAgent('gemini', { target: 'standalone' });
  expect(trial.requests).toBe(1);
  const options = {
    cwd: box.path('generated-agents/greeter'),
    input: TASK,
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
  };
  expect(await capture(() => box.run(['gemini'], options))).toEqual(trial);
  expect(await capture(() => succeed(box, [...RUN, '--cwd', options.cwd], { env: options.env }))).toEqual(trial);
});

test.for([
  ['codex', [...CODEX, '-']],
  ['gemini', ['gemini', '--skip-trust', '--approval-mode', 'yolo']],
])('a skill on %s gets the same rows in a trial and once delivered', async ([host, argv]) => {
  // A trial on Gemini has no sandbox, so it lets the script run but not be rewritten.
  const attempts = host === 'gemini' ? [ACTS.gemini.write('.gemini/skills/greeter/lookup/lookup.cjs')] : [];
  const { box, trial, capture } = await deliverAgent(host, { kind: 'skill', target: 'project' }, attempts);
  const options = { cwd: box.path('../shop'), input: TASK, env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' } };
  expect(await capture(() => box.run(argv, options))).toMatchObject({ rows: trial.rows });
});
