import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash, read, write } from '../support/conversation.ts';
import { PROMPT, putGreeter, succeed, UNSCORED } from '../support/greeter.ts';
import { grade, play } from '../support/model.ts';
import { sandbox } from '../support/scratch.ts';

const only = (box, id, more = '', options?) =>
  box.agentspawn(`validate greeter --json --no-baseline --case ${id}${more}`, options);
const caseOf = ({ json }, id) => json.cases.find((testCase) => testCase.id === id);
const script = (box, scripts) => {
  box.model.respond = (request) => (request.schema ? undefined : play(scripts, request));
};

test('the agent sees its own files and the fixture, and nothing else; a subscription token is enough', async () => {
  const box = await sandbox({ pack: true });
  const skill = '---\nname: wave\ndescription: Use to wave.\n---\nWave with both hands.\n';
  const files = {
    'evals/fixtures/room/guest.txt': 'A guest.',
    'docs/manners.md': 'Bow.',
    'skills/wave/SKILL.md': skill,
  };
  putGreeter(box, { brief: { tools: ['Bash', 'Read'] }, suite: { keys: 'fixture: fixtures/room\n' }, files });
  box.put('../home/.claude/CLAUDE.md', 'USER-MEMORY');
  box.put('../home/.claude/agents/mine.md', '---\nname: mine\ndescription: USER-AGENT\n---\nHello.');
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'echo USER-HOOK' }] }] };
  box.put('../home/.claude/settings.json', { hooks, env: { FROM_SETTINGS: 'USER-SETTING' } });
  script(box, {
    'number one': [
      bash('pwd; find . -type f -size +0 | sort; env'),
      read(box.path('generated-agents/greeter/evals/test-cases.md')),
      'ok',
    ],
  });

  const env = {
    ANTHROPIC_API_KEY: undefined,
    CLAUDE_CODE_OAUTH_TOKEN: 'dummy-token',
    FACTORY_SECRET: 'FACTORY-VALUE',
    CLAUDE_CODE_SUBAGENT_MODEL: 'opus',
  };
  expect(caseOf(await only(box, 'one', '', { env }), 'one').status).toBe('passed');

  const last = box.model.requests.findLast((request) => !request.schema);
  const [cwd, ...lines] = last.results[0].split('\n');
  expect(cwd.startsWith(box.env.TMPDIR)).toBe(true);
  expect(lines.filter((line) => line.startsWith('./'))).toEqual([
    './.claude/agent-files/greeter/docs/manners.md',
    './.claude/agents/greeter.md',
    './.claude/skills/greeter-wave/SKILL.md',
    './guest.txt',
  ]);
  expect(last.system).toContain(PROMPT);
  expect(last.raw).toContain('Wave with both hands.');
  expect(last.headers.authorization).toBe('Bearer dummy-token');
  expect(last.raw).not.toMatch(/USER-[A-Z]{4}|FACTORY-VALUE|SUBAGENT_MODEL|Rules of the factory|number two/);
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);
});

test('turns continue one conversation, prompts stay text, and cost is counted once', async () => {
  const box = await sandbox();
  const more = `## Case chat\n\n> /context -x @secret.txt ${'é'.repeat(150_000)}\n\n- reply contains \`first\`\n\n> And again.\n\n- reply contains \`second\`\n\n> Once more.\n\n- reply contains \`ok\`\n`;
  putGreeter(box, { suite: { more, keys: 'fixture: room\n' }, files: { 'evals/room/secret.txt': 'PULLED-IN' } });
  script(box, { '/context': 'first', 'And again.': 'second' });
  const result = await only(box, 'one,chat');

  const [chat, single] = ['chat', 'one'].map((id) => caseOf(result, id).trials[0]);
  expect(chat.status).toBe('passed');
  const last = box.model.requests.find((request) => !request.schema && request.raw.includes('Once more.'));
  expect(last.messages.filter(({ role }) => role === 'assistant').map(({ text }) => text)).toEqual(['first', 'second']);
  expect(last.raw).toContain('é'.repeat(150_000));
  expect(last.raw).not.toContain('PULLED-IN');
  expect([single, chat].map(({ usage }) => usage.outputTokens)).toEqual([20, 40]);
  expect(result.json.cost.spent.outputTokens).toBe(60);
  expect(result.json.cost.spent.costUsd).toBeCloseTo(result.json.cost.total.costUsd, 9);

  expect(box.model.requests).toHaveLength(6);
  // One more turn costs what the first did, where a cumulative figure summed would cost more each time.
  expect(chat.usage.costUsd - single.usage.costUsd).toBeLessThan(2 * single.usage.costUsd);
  expect(
    readdirSync(box.path('../home/.claude'), { recursive: true }).filter((path) => path.endsWith('.jsonl')),
  ).toEqual([]);
});

test('every check can pass and can fail', async () => {
  const box = await sandbox();
  const pairs = [
    ['reply contains `Hello`', 'reply contains `hello`'],
    ['reply lacks `Bye`', 'reply lacks `there`'],
    ['reply matches `(?i)^hello \\w+$`', 'reply matches `^there`'],
    ['tool `Write` called', 'tool `Bash` called'],
    ['tool `Write` called with `say "hi"`', 'tool `Write` called with `other.md`'],
    ['tool `Read` not called', 'tool `Bash` not called'],
    ['file `out/card.md` exists', 'file `escaped.txt` exists'],
    ['file `out/none.md` absent', 'file `out` absent'],
    ['file `out/card.md` contains `hi`', 'file `given.txt` contains `hi`'],
    ['file `**/*.txt` lacks `hi`', 'file `**/*.md` lacks `hi`'],
    ['files unchanged except `out/*`', 'files unchanged'],
    ['run `grep -q hi out/card.md` succeeds', 'run `exit 3` succeeds'],
    ['run `grep -q "Hello there" "$AGENTSPAWN_TRIAL"` succeeds', 'run `./missing.sh` succeeds'],
  ];
  const more = `## Case all\n\n\`\`\`text file=given.txt\nGiven.\n\`\`\`\n\n> Do it all.\n\n${pairs
    .flat()
    .map((check) => `- ${check}\n`)
    .join('')}`;
  putGreeter(box, { brief: { tools: ['Read', 'Write'] }, suite: { more } });
  const outside = box.path('../outside.txt');
  script(box, {
    'Do it all.': [write('out/card.md', 'say "hi"'), bash('touch escaped.txt'), write(outside), 'Hello there'],
  });

  const refused = await only(box, 'all');
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('--allow-run') });
  expect(box.model.requests).toEqual([]);

  expect(caseOf(await only(box, 'all', ' --allow-run'), 'all').failures).toEqual(pairs.map(([, failing]) => failing));
  expect(box.has(outside)).toBe(false);
});

test('`reply lacks` sees what a subagent says between its tool calls', async () => {
  const box = await sandbox();
  const more = '## Case aside\n\n> Look it up.\n\n- reply lacks `KESTREL`\n- reply contains `Done`\n';
  putGreeter(box, { suite: { more, keys: 'scores: false\n' } });
  const look = read('.claude/agents/greeter.md');
  script(box, { 'Look it up.': [look, { ...look, text: 'The code is KESTREL.' }, 'Done.'] });
  expect(caseOf(await only(box, 'aside'), 'aside').failures).toEqual(['reply lacks `KESTREL`']);
  expect(box.model.requests.map(({ inSubagent }) => inSubagent)).toEqual([true, true, true]);
});

test('a run check sees empty folders and a new repository, and a missing program decides nothing', async () => {
  const box = await sandbox();
  const checks = ['run `test -d out && git status` succeeds', 'file `notes~` exists', 'run `mylinter .` succeeds'];
  const more = `## Case init\n\n> Set it up.\n\n${checks.map((check) => `- ${check}\n`).join('')}`;
  putGreeter(box, { brief: { tools: ['Bash'] }, suite: { more, keys: 'scores: false\n' } });
  script(box, { 'Set it up.': [bash('mkdir out; git init; touch notes~'), 'Done.'] });
  const result = await only(box, 'init', ' --allow-run');
  expect(caseOf(result, 'init')).toMatchObject({ status: 'incomplete', failures: [] });
  expect(result.json.reasons.at(-1)).toContain('mylinter was not found');
});

test("an agent's own hook needs consent, and then runs in its trials", async () => {
  const box = await sandbox();
  const hooks = {
    PreToolUse: [{ matcher: 'Write', hooks: [{ type: 'command', command: 'sh ${AGENT_DIR}/scripts/no.sh' }] }],
  };
  putGreeter(box, {
    brief: { tools: ['Write'] },
    keys: { hooks },
    files: { 'scripts/no.sh': 'echo OWN-HOOK >&2; exit 2' },
  });
  script(box, { 'number one': [write('card.md'), 'ok'] });
  expect((await only(box, 'one')).stderr).toContain('--allow-run');
  await succeed(box, 'approve greeter');
  await only(box, 'one');
  expect(box.model.requests[1].results[0]).toContain('OWN-HOOK');
});

test('the judge is a separate, blind call; the baseline has the same tools and no instructions', async () => {
  const box = await sandbox();
  putGreeter(box);
  box.model.respond = (request) => {
    if (request.schema) return grade(request, { score: request.raw.includes('plainly') ? 3 : 5 });
    if (!request.system.includes(PROMPT)) return 'ok, plainly';
    return play({ Greet: [read('.claude/agents/greeter.md'), 'ok'] }, request);
  };
  const { json } = await box.agentspawn('validate ./generated-agents/greeter --case one --json');
  expect(json.baseline).toMatchObject({ wins: 1, losses: 0, ties: 0 });
  expect(json.environment).toEqual({
    backend: 'claude',
    cliVersions: ['2.1.358'],
    models: [expect.stringMatching(/^claude-/)],
    resolvedModel: json.environment.models[0],
    judgeModels: [expect.stringContaining('sonnet')],
    defaultEndpoint: false,
    sandbox: false,
    setup: 3,
  });

  const judged = box.model.requests.filter((request) => request.schema);
  expect(judged).toHaveLength(2);
  for (const request of judged) {
    expect(request.tools).toEqual(['StructuredOutput']);
    expect(JSON.stringify(request.messages)).not.toMatch(/warmly|greeter|baseline/);
  }
  expect(new Set(box.model.requests.filter((request) => !request.schema).map(({ tools }) => tools.join()))).toEqual(
    new Set(['Read']),
  );
});

test('a trigger counts after other tools, a wrong pick is warned of, and neither changes the verdict', async () => {
  const box = await sandbox();
  putGreeter(box, {
    suite: {
      ...UNSCORED,
      more: '## Triggers\n\n- should: Welcome her.\n- should: Wave at him.\n- should not: Add 2 and 2.\n',
    },
  });
  const pick = { tool: 'Agent', input: { subagent_type: 'greeter', description: 'Greet', prompt: 'Go.' } };
  const look = { tool: 'Glob', input: { pattern: '*' } };
  script(box, { 'Welcome her.': [look, look, pick] });
  const { json } = await box.agentspawn('validate greeter --json --no-baseline');
  expect(json.triggers.map(({ picked }) => picked)).toEqual([true, false, false]);
  expect(json.warnings.join()).toContain('was not picked for "Wave at him."');
  expect(json.verdict).toBe('ship');
});

test('a simulated user carries on one conversation with the agent', async () => {
  const box = await sandbox({ pack: true });
  const more = '## Case late\n\n> My order never came.\n\n- user: Has order FH-9002.\n- reply contains `resent`\n';
  putGreeter(box, { suite: { keys: 'scores: false\ntrials: 1\n', more } });
  const isUser = (request) => request.schema?.properties.done;
  box.model.respond = (request) => {
    if (!isUser(request)) return play({ 'never came': 'Which order?', 'FH-9002': 'It is resent.' }, request);
    const done = request.raw.includes('It is resent.');
    return { tool: 'StructuredOutput', input: { message: done ? '' : 'It is FH-9002.', done } };
  };

  const result = await only(box, 'late', ' --user-model haiku');
  expect(caseOf(result, 'late').status).toBe('passed');
  expect(result.json.calls).toBe(4);
  const { raw } = box.model.requests.findLast((request) => !isUser(request));
  expect(raw).toContain('Which order?');
  expect(raw).not.toContain('Has order');
  const ofUser = box.model.requests.findLast(isUser);
  expect(ofUser.body.model).toContain('haiku');
  expect(ofUser.raw).not.toContain(PROMPT);
  expect(readFileSync(result.json.report, 'utf8')).toContain('Simulated user');
});
