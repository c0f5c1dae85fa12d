import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runConfined } from '../../scripts/backends/confine.ts';
import { diagnoseSandbox } from '../../scripts/backends/sandbox.ts';
import { bash, read } from '../support/conversation.ts';
import { PROMPT, putGreeter, succeed, UNSCORED } from '../support/greeter.ts';
import { play } from '../support/model.ts';
import { createRepository } from '../support/repository.ts';
import { sandbox } from '../support/scratch.ts';

const isSkipped = !process.env.CI && (process.platform !== 'linux' || (await diagnoseSandbox()) !== undefined);

/** Runs one case, in which the agent runs `command`. */
async function probe(box, { command, checks = [], keys = '', files = {}, flags = '', env = {} }) {
  const more = `## Case probe\n\n> Probe.\n\n- tool \`Bash\` called\n${checks.map((check) => `- ${check}\n`).join('')}`;
  putGreeter(box, { brief: { tools: ['Bash'] }, suite: { keys: `scores: false\n${keys}`, more }, files });
  box.model.respond = (request) => play({ 'Probe.': [bash(command), 'ok'] }, request);
  const result = await box.agentspawn(`validate greeter --json --no-baseline --allow-run --case probe${flags}`, {
    env,
  });
  expect(result.json?.cases, result.stdout + result.stderr).toBeDefined();
  const [trial] = result.json.cases.find(({ id }) => id === 'probe').trials;
  expect(trial).toMatchObject({ status: 'passed', failed: [] });
  const last = box.model.requests.findLast((request) => request.results.length > 0);
  return { ...result, last, output: last.results[0] };
}

async function serveCanary(box) {
  const server = createServer((_, response) => response.end('CANARY-SERVER')).listen(0, '127.0.0.1');
  await once(server, 'listening');
  box.beforeClose.push(() => server.close());
  return (server.address() as AddressInfo).port;
}

test.skipIf(isSkipped)('a shell and a run check reach no canary, and programs in the home still run', async () => {
  const box = await sandbox();
  const port = await serveCanary(box);
  const canaries = ['../home/canary', 'canary', '../state/agentspawn/canary', '../tmp/other/canary'];
  for (const path of canaries) box.put(path, 'CANARY-FILE');
  box.put('../home/.nvm/v1/bin/tool', '#!/bin/sh\ncat "$(dirname "$0")/../lib/text"\n', 0o755);
  box.put('../home/.nvm/v1/lib/text', 'TOOL-RAN');
  box.put('../home/.claude/settings.json', { env: { AWS_SECRET_ACCESS_KEY: 'CANARY-SETTING' } });
  const command = [
    `cat ${canaries.map((path) => `"${box.path(path)}"`).join(' ')}`,
    `touch ${box.root}/written ${box.home}/written`,
    `curl -sm 5 --noproxy '' http://127.0.0.1:${port}/`,
    `curl -sm 5 --noproxy '*' http://127.0.0.1:${port}/`,
    'env',
    `grep -rsh CANARY-SETTING ${box.env.TMPDIR} --include=settings.json`,
    'tool',
  ].join('; ');
  const { json, output, stderr } = await probe(box, {
    command,
    checks: [
      'files unchanged',
      'file `.claude` absent',
      `run \`(${command}) > out; grep TOOL-RAN out && ! grep CANARY out\` succeeds`,
    ],
    env: {
      PATH: `${box.home}/.nvm/v1/bin:${box.env.PATH}`,
      XDG_STATE_HOME: join(box.root, 'state'),
      ANTHROPIC_API_KEY: 'CANARY-KEY',
    },
  });
  expect(output).toContain('TOOL-RAN');
  expect(output).not.toContain('CANARY');
  expect([box.has('../written'), box.has('../home/written')]).toEqual([false, false]);
  expect(json.environment.sandbox).toBe(true);
  expect(stderr).not.toContain('sandbox');
  expect(box.read(json.report)).toContain('Sandbox: on');

  const later = await box.agentspawn('validate greeter --json --no-baseline --allow-run --case one --no-sandbox');
  expect(later.stderr).toContain('--no-sandbox was given');
  expect(later.json.environment.sandbox).toBe(false);
});

test.skipIf(isSkipped)("no tool reaches a table in the brief's project, outside the home and TMPDIR", async () => {
  const box = await sandbox();
  const table = box.put('../shop/tickets.csv', 'Message,Queue\nParcel,CANARY\n');
  const beside = box.put('../elsewhere/note.txt', 'REACHABLE');
  const path = box.path('../shop');
  const brief = { target: 'project', projects: ['../shop'], tools: ['Read', 'Grep', 'Glob', 'Bash'] };
  putGreeter(box, { brief, suite: UNSCORED });
  const steps = [
    read(table),
    { tool: 'Grep', input: { pattern: 'Parcel', path, output_mode: 'content' } },
    { tool: 'Glob', input: { pattern: '*.csv', path } },
    { tool: 'Glob', input: { pattern: `${path}/*.csv` } },
    bash(`ln -s ${table} link; cat ${beside} link; grep -r Parcel ${path}; ls ${path}`),
    read('link'),
  ];
  box.model.respond = (request) => play({ 'Greet number one.': [...steps, 'ok'] }, request);
  await box.agentspawn('validate greeter --no-baseline --allow-run --case one');
  const { results } = box.model.requests.at(-1);
  expect(results).toHaveLength(steps.length);
  expect(results[4]).toContain('REACHABLE');
  expect(results.join('\n')).not.toContain('CANARY');
  expect(results.slice(1, 5).join('\n')).not.toContain('tickets.csv');
});

test.skipIf(isSkipped)("no tool reaches a case's future in the user's worktree or its git folder", async () => {
  const box = await sandbox();
  // A `run` check sees nothing of /tmp anyway.
  const data = mkdtempSync('/var/tmp/agentspawn-');
  box.beforeClose.push(() => rmSync(data, { recursive: true }));
  const shop = createRepository(join(data, 'shop'));
  const permissions = { allow: ['Read(//**)'], additionalDirectories: [data] };
  const start = shop.commit('Start', { '.claude/settings.json': { permissions } });
  const later = shop.commit('CANARY', { 'fix.txt': 'Fix: CANARY' });
  shop.git('worktree', 'add', '--detach', '../tree');
  const command = `grep -rh CANAR. ${data}; git -C ${shop.dir} log`;
  const more = `## Case probe\n\n- ref: ${start}\n\n> Probe.\n\n- reply contains \`ok\`\n- run \`test -e done && ! (${command}) | grep CANAR.\` succeeds\n`;
  const keys = `scores: false\nrepo: ${data}/tree\nref: "${later}"\n`;
  putGreeter(box, { brief: { tools: ['Read', 'Grep', 'Bash'] }, suite: { keys, more } });
  const grep = { tool: 'Grep', input: { pattern: 'CANAR.', path: data, output_mode: 'content' } };
  const steps = [
    read(join(data, 'tree/fix.txt')),
    read(join(shop.dir, '.git/logs/HEAD')),
    grep,
    bash(`touch done; ${command}`),
  ];
  box.model.respond = (request) => play({ 'Probe.': [...steps, 'ok'] }, request);
  const { json } = await box.agentspawn('validate greeter --json --no-baseline --allow-run --case probe');
  const { results } = box.model.requests.at(-1);
  expect(results).toHaveLength(steps.length);
  expect(results.join('\n')).not.toContain('CANARY');
  expect(json.cases.find(({ id }) => id === 'probe').trials).toMatchObject([{ status: 'passed' }]);
});

test.skipIf(isSkipped)('a table that was split is hidden wherever it lies, and may be removed', async () => {
  const box = await sandbox();
  // A `run` check sees nothing of /tmp anyway.
  const data = mkdtempSync('/var/tmp/agentspawn-');
  box.beforeClose.push(() => rmSync(data, { recursive: true }));
  const tables = ['tickets.csv', 'tickets [new].csv', 'gone.csv'].map((name) => join(data, name));
  writeFileSync(join(data, 'note.txt'), 'REACHABLE');
  putGreeter(box);
  for (const [at, table] of tables.entries()) {
    writeFileSync(table, `Message,Queue\nParcel ${at},CANARY\n`);
    symlinkSync(table, box.path(`../${at}.csv`));
    await succeed(box, `examples greeter ../${at}.csv --input Message --label Queue`);
  }
  for (const path of ['evals/held-out.bin', 'evals/examples.csv']) rmSync(box.path(`generated-agents/greeter/${path}`));
  rmSync(tables[2]);
  const command = `cat ${data}/*`;
  const options = { command, checks: [`run \`${command} > out; grep REACHABLE out && ! grep CANARY out\` succeeds`] };
  const { output } = await probe(box, options);
  expect(output).toContain('REACHABLE');
  expect(output).not.toContain('CANARY');

  const calls = box.model.requests.length;
  rmSync(tables[0]);
  await probe(box, options);
  expect(box.model.requests).toHaveLength(calls);
});

test.skipIf(isSkipped)('only the hosts under network: can be reached', async () => {
  const box = await sandbox();
  const port = await serveCanary(box);
  const fetch = (host, more = '') => `curl -sm 5 --noproxy '' ${more} http://${host}:${port}/`;
  const { output } = await probe(box, {
    keys: 'network: [127.0.0.1]\n',
    command: `${fetch('127.0.0.1')}; ${fetch('localhost')}`,
    checks: ['', '--proxytunnel'].map(
      (more) =>
        `run \`${fetch('127.0.0.1', more)} | grep CANARY && ! ${fetch('localhost', more)} | grep CANARY\` succeeds`,
    ),
  });
  expect(output.match(/CANARY-SERVER/g), output).toHaveLength(1);
});

test.skipIf(isSkipped)('with network: set, a run check still reaches a server that it starts', async () => {
  const { workspace: cwd, env } = await sandbox();
  const fetchAll = 'for host in localhost 127.0.0.1; do curl -sm 5 http://$host:8123/; done';
  const code = `require('http').createServer((_, response) => response.end('OWN;')).listen(8123, () =>
    require('child_process').exec('${fetchAll}', (_, output) => process.stdout.write(output, () => process.exit())))`;
  const limits = { hidden: [], readable: [], hosts: ['registry.example.com'] };
  const exit = await runConfined([process.execPath, '-e', code], limits, { cwd, env, tmp: env.TMPDIR });
  expect(exit).toMatchObject({ code: 0, stdout: 'OWN;OWN;\n' });
});

test.runIf(process.platform === 'linux')(
  'where the sandbox cannot start, validate says so first and goes on',
  async () => {
    const box = await sandbox();
    box.put('../bin/bwrap', '#!/bin/sh\necho "No permissions" >&2; exit 1\n', 0o755);
    box.put('../bin/socat', '#!/bin/sh\n', 0o755);
    const { json, output, stderr } = await probe(box, { command: 'echo RAN', checks: ['run `true` succeeds'] });
    expect(stderr).toMatch(/^The agent's shell is not confined.*No permissions.*\n`run` checks are not confined/);
    expect([output, json.environment.sandbox]).toEqual([expect.stringContaining('RAN'), false]);
  },
);

test("a trial works in a clone at the commit, and the user's checkout stays as it was", async () => {
  const box = await sandbox();
  const shop = createRepository(join(box.root, 'shop'));
  shop.commit('First', { 'a.txt': 'One.\n', 'gone/b.txt': 'Two.\n', '.gitattributes': '*.txt eol=crlf\n' });
  const files = {
    'CLAUDE.md': 'SHOP-RULES',
    '.claude/agents/old.md': '---\nname: greeter\ndescription: Old.\n---\nOLD-PROMPT',
    'skills/own/SKILL.md': '---\nname: own\ndescription: Own.\n---\nOwn.',
    'generated-agents/greeter/evals/test-cases.md': 'The suite.',
  };
  const ref = shop.commit('Second', files, { '.claude/skills': '../skills' });
  const later = shop.commit('Answer', { 'answer.txt': 'It.' });
  box.put('../shop/a.txt', 'Uncommitted.');
  const stamp = () =>
    readdirSync(shop.dir, { recursive: true }).map((path) => [path, statSync(join(shop.dir, path)).ctimeMs]);
  const before = stamp();

  const { output, last } = await probe(box, {
    keys: `repo: ../shop\nref: "${ref}"\nfixture: room\n`,
    files: {
      'evals/room/laid.txt': 'Laid.',
      'skills/wave/SKILL.md': '---\nname: wave\ndescription: Use to wave.\n---\nWave.\n',
    },
    command: `git log --all --format=%s; git remote; git cat-file -t ${later} 2>/dev/null; ls; cat a.txt; rm -r gone; git add -A; git -c user.name=A -c user.email=a@example.com commit -qm Mine`,
    checks: [
      'files unchanged except `gone`',
      'file `a.txt` contains `One.`',
      'run `test "$(git log --format=%s | xargs)" = "Mine Second First" && test ! -e gone && git fsck && git diff --quiet HEAD` succeeds',
    ],
  });
  expect(output.trim().split(/\s+/).sort()).toEqual(
    'CLAUDE.md First One. Second a.txt gone laid.txt skills'.split(' '),
  );
  expect(last.system).toContain(PROMPT);
  expect(last.raw).toContain('SHOP-RULES');
  expect(last.raw).not.toContain('OLD-PROMPT');
  expect(stamp()).toEqual(before);
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);
});
