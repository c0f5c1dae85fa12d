import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, renameSync, utimesSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { diagnoseSandbox } from '../../scripts/backends/sandbox.ts';
import { requireConsent } from '../../scripts/consent/consent.ts';
import { SetupCache } from '../../scripts/executor/setup/cache.ts';
import { readsNoSource } from '../../scripts/executor/setup/dependencies.ts';
import { StartFiles } from '../../scripts/executor/setup/inputs.ts';
import { readRegistries, stripLogins } from '../../scripts/executor/setup/registries.ts';
import { findLaterRelease, readCommitDate } from '../../scripts/executor/setup/releases.ts';
import { invokeAs } from '../../scripts/workspace/invocation.ts';
import { put } from '../support/pack.ts';
import { holds } from '../support/property.ts';
import { openLab } from '../support/scratch.ts';
import { openExecutor } from '../support/setup.ts';

const sandboxed = test.skipIf(
  !process.env.CI && (process.platform !== 'linux' || (await diagnoseSandbox()) !== undefined),
);
const MAKE = 'mkdir deps && echo made > deps/a';

function open(options?) {
  const { root } = openLab();
  const notices = [];
  const { check, ...rest } = openExecutor(root, options);
  const invocation = { folder: root, command: 'validate', onWait: (line) => notices.push(line) };
  return {
    ...rest,
    root,
    notices,
    cache: join(root, 'state/agentspawn/setups'),
    countRuns: () => notices.filter((line) => line.startsWith('Running the set-up')).length,
    watch: (work) => invokeAs(invocation, work),
    check: (...args: Parameters<typeof check>) => invokeAs(invocation, () => check(...args)),
  };
}

async function serve(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, port: (server.address() as AddressInfo).port };
}

test('starts that share a lockfile run it once, also at once and in another command, and each gets its own copy', async () => {
  const { root, notices, check, watch, countRuns } = open();
  const other = openExecutor(root);
  const patch = 'cat deps/a; echo patched > deps/a';
  const exits = await Promise.all([
    ...[1, 2].map((n) => check(MAKE, { 'a.lock': '1', 'src/a': `${n}` }, patch)),
    watch(() => other.check(MAKE, { 'a.lock': '1', 'src/b': '' }, patch)),
  ]);
  exits.push(await check(MAKE, { 'a.lock': '1' }, patch));
  expect(exits.map(({ stdout }) => stdout)).toEqual(Array(4).fill('made\n'));
  expect(notices).toEqual([`Running the set-up: ${MAKE}`]);
  await check(MAKE, { 'a.lock': '2' }, 'true');
  expect(countRuns()).toBe(2);
});

test('it waits while another process runs the same set-up', async () => {
  const { cache, notices, check, countRuns } = open({ sandbox: false });
  await check(MAKE, {}, 'true');
  const [entry] = readdirSync(cache);
  renameSync(join(cache, entry), join(cache, 'unfinished'));
  const { exit } = await new SetupCache().lock(entry.split('-')[0], async () => {
    const exit = check(MAKE, {}, 'cat deps/a');
    await vi.waitUntil(() => notices.at(-1).startsWith('Waiting'), 60_000);
    renameSync(join(cache, 'unfinished'), join(cache, entry));
    return { exit };
  });
  expect((await exit).stdout).toBe('made\n');
  expect(countRuns()).toBe(1);
});

test.for([
  'cat src/a > deps/a',
  'cp -a src/a deps/a',
  'ln src/a deps/a',
  'mv src deps/src && ln -s src/a deps/a',
  'tar c --atime-preserve src | tar xO > deps/a',
  'echo >> src/a && ln -s ../src/a deps/a',
])("what a set-up builds from one start's source never serves another: %s", async (build) => {
  const { check } = open();
  for (const text of ['fixed', 'broken']) {
    const { stdout } = await check(`mkdir deps && ${build}`, { 'src/a': text }, 'cat deps/a');
    expect(stdout.trim()).toBe(text);
  }
});

test('nor does its list of a folder, though each is kept for its own start', async () => {
  const { check, countRuns } = open();
  await check('ls src > index', { 'src/a': '', 'src/later': '' }, 'true');
  expect((await check('ls src > index', { 'src/a': '' }, 'cat index')).stdout).toBe('a\n');
  await check('ls src > index', { 'src/a': '', 'src/later': '' }, 'true');
  expect(countRuns()).toBe(2);
});

test("the agent's version of a file wins over the set-up's, and no output goes through the agent's link", async () => {
  const { root, blobs, executor, toTree, check, watch } = open();
  const setup = 'echo set-up | tee a b > c; rm d; mkdir web/deps; touch web/deps/x web/y';
  const files = { a: '', b: '', c: '', d: '', 'web/index': '' };
  const { stdout } = await check(setup, files, 'cat a b; ls', { changes: { b: 'agent\n' } });
  expect(stdout).toBe('set-up\nagent\na\nb\nc\nweb\n');

  const outside = join(root, 'outside');
  put(join(outside, 'y'), 'mine');
  const tree = { web: { kind: 'link' as const, hash: blobs.save(Buffer.from(outside)) } };
  const spec = { command: 'ls', setup: { command: setup, network: [], tree: toTree(files) }, tree, trial: {} };
  expect((await watch(() => executor.runCommand(spec, new AbortController().signal))).stdout).toBe('web\n');
  expect(readdirSync(outside)).toEqual(['y']);
});

test("programs, links and paths in the output lead to the copy's own source", async () => {
  const { check, countRuns } = open();
  const setup = `mkdir -p env/bin && ln -s /bin/sh env/bin/sh && ln -s "$PWD/src" env/src &&
    printf '#!%s/env/bin/sh\\ncat %s/src/a env/src/a' "$PWD" "$PWD" > env/bin/tool && chmod 555 env/bin/tool env/bin`;
  for (const text of ['1', '2'])
    expect((await check(setup, { 'src/a': text }, 'env/bin/tool')).stdout).toBe(`${text}${text}\n`);
  expect(countRuns()).toBe(1);
});

sandboxed("npm installs from the user's registry, without their token, and once for a version bump", async () => {
  const { root, cache, check, countRuns } = open();
  put(join(root, 'package/package.json'), { name: 'tool', version: '1.0.0', bin: { tool: 'tool.js' } });
  put(join(root, 'package/tool.js'), '#!/bin/sh\necho ran\n');
  const tarball = execFileSync('tar', ['cz', 'package'], { cwd: root });
  const logins = [];
  const { port } = await serve((request, response) => {
    logins.push(request.headers.authorization);
    response.end(tarball);
  });
  for (const name of Object.keys(process.env)) if (/^npm_|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  put(
    join(root, 'home/.npmrc'),
    `registry=http://me:CANARY@localhost:${port}/\n//localhost:${port}/:_authToken=CANARY\n`,
  );
  vi.stubEnv('NPM_TOKEN', 'CANARY');
  const projectAt = (version) => {
    const own = { name: 'shop', version, dependencies: { tool: '1.0.0' } };
    const resolved = 'https://registry.npmjs.org/tool/-/tool-1.0.0.tgz';
    const packages = { '': own, 'node_modules/tool': { version: '1.0.0', resolved, bin: { tool: 'tool.js' } } };
    return {
      'package.json': JSON.stringify({ ...own, scripts: { test: version } }),
      'package-lock.json': JSON.stringify({ name: 'shop', version, lockfileVersion: 3, packages }),
    };
  };
  const command = `node_modules/.bin/tool; curl -sm 5 --noproxy '' http://localhost:${port}/`;
  for (const version of ['1.0.0', '1.1.0'])
    expect((await check('npm ci', projectAt(version), command, { network: ['localhost'] })).stdout).toBe('ran\n');
  expect(countRuns()).toBe(1);
  expect(logins).toEqual([undefined]);

  await check('mkdir out; env > out/env; cp -r ~ out/home', {}, 'true', { network: ['localhost'] });
  expect(() => execFileSync('grep', ['-r', 'CANARY', cache])).toThrow();
});

sandboxed("it goes through the user's proxy, whose password it never has", async () => {
  const { check } = open();
  const registry = await serve((_, response) => response.end('tunnelled '));
  const asked = [];
  const note = ({ url, headers }) => asked.push(`${url} ${atob(headers['proxy-authorization'].slice(6))}`);
  const { server, port } = await serve((request, response) => note(request) && response.end('forwarded '));
  server.on('connect', (request, client) => {
    note(request);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(connect(registry.port, '127.0.0.1')).pipe(client);
  });
  for (const name of ['http_proxy', 'https_proxy']) vi.stubEnv(name, `http://me:CANARY%40@127.0.0.1:${port}`);
  vi.stubEnv('no_proxy', 'other.test');
  const setup = '(curl -s http://registry.test/a; curl -sp http://registry.test:81/; env | grep CANARY) > out; true';
  const { stdout } = await check(setup, {}, 'cat out', { network: ['registry.test'] });
  expect(stdout).toBe('forwarded tunnelled \n');
  expect(asked).toEqual(['http://registry.test/a me:CANARY@', 'registry.test:81 me:CANARY@']);
});

test("pip's and uv's indexes are read without their logins", () => {
  const { root } = open();
  const pip =
    '[global]\nindex-url = https://me:CANARY@a.test/simple\nextra-index-url =\n  https://b.test\n  https://c.test?key=CANARY\nclient-cert = CANARY\n';
  put(join(root, 'home/.config/pip/pip.conf'), pip);
  put(join(root, 'home/.config/uv/uv.toml'), '[[index]]\nurl = "https://CANARY@d.test"\ndefault = true\n');
  put(join(root, 'home/.npmrc'), '@shop:registry=https://${HOST}/${NPM_TOKEN}\n_auth=CANARY\n');
  const registries = readRegistries({ HOST: 'e.test', NPM_TOKEN: 'CANARY', UV_INDEX_A_PASSWORD: 'CANARY' });
  expect(JSON.stringify(registries)).not.toContain('CANARY');
  expect(registries).toMatchObject({
    npm: { '@shop:registry': 'https://e.test/' },
    variables: {
      PIP_INDEX_URL: 'https://a.test/simple',
      PIP_EXTRA_INDEX_URL: 'https://b.test https://c.test',
      UV_DEFAULT_INDEX: 'https://d.test',
    },
  });
});

test.for([
  ['https://npm.test/x7Kp2mQ9vLs4Tb8RzW1c/shop/', 'https://npm.test/TOKEN-REMOVED/shop/'],
  ['https://a.test/0123456789abcdef/simple https://b.test', 'https://a.test/TOKEN-REMOVED/simple https://b.test'],
  ['https://a.test/artifactory/api/npm/npm-remote-cache2/', 'https://a.test/artifactory/api/npm/npm-remote-cache2/'],
])('the address %s reaches the set-up as %s', ([address, passed]) => {
  open();
  expect(readRegistries({ npm_config_registry: address, PIP_INDEX_URL: address })).toMatchObject({
    npm: { registry: passed },
    variables: { PIP_INDEX_URL: passed },
  });
});

test("a later release of the project has no result, also from the cache, and a link or a folder's install is fine", async () => {
  const { check, countRuns } = open({ sandbox: false });
  const npm = `d=node_modules/a/node_modules/shop; mkdir -p $d; echo '{"name":"shop","version":"1.10.0"}' > $d/package.json`;
  const at = (version) => ({ 'a.lock': '', 'package.json': JSON.stringify({ name: 'shop', version }) });
  await check(npm, at('2.0.0'), 'true');
  await expect(check(npm, at('1.9.0'), 'true')).rejects.toThrow(
    /shop 1\.10\.0.*\n.*--before "\$AGENTSPAWN_COMMIT_DATE/,
  );
  expect(countRuns()).toBe(1);
  await check('mkdir node_modules; ln -s .. node_modules/shop', at('0.0.0'), 'true');

  const pip = 'd=env/my_shop-2.0.dist-info; mkdir -p $d; touch $d/METADATA';
  const files = { 'pyproject.toml': '[project]\nname = "My-Shop"\nversion = "1.0"\n' };
  await expect(check(pip, files, 'true')).rejects.toThrow('my-shop 2.0');
  await check(`${pip}; echo '{"dir_info":{}}' > $d/direct_url.json`, files, 'true');
});

test.for([
  [{ 'setup.py': 'setup(name="shop", version="2.0.dev1")' }, '', true],
  [{ 'setup.cfg': '[metadata]\nname = shop\nversion = 2.0.0' }, '', false],
  [{ 'setup.py': 'setup(name="shop")' }, '', true],
  [{ 'setup.py': 'setup(name="shop")' }, '$AGENTSPAWN_COMMIT_DATE', false],
  [{ 'setup.py': 'setup(name="shop")', 'uv.lock': 'name = "shop"\nversion = "2.0"' }, '', false],
  [{ 'tests/a/setup.py': 'setup(name="shop", version="1")' }, '', false],
] as const)('with %j and the command "%s", shop 2.0 is refused: %s', ([files, command, isRefused]) => {
  const { blobs, toTree } = open();
  const setup = { command, network: [], tree: toTree(files) };
  expect(Boolean(findLaterRelease(setup, [{ name: 'python:shop', version: '2.0' }], blobs))).toBe(isRefused);
});

test("a command that names the variable gets its commit's date", () => {
  const { root: dir } = open();
  const env = { ...process.env, GIT_COMMITTER_DATE: '2020-02-03T04:05:06Z' };
  const commit = 'git init -q && git -c user.name=a -c user.email=a@a.test commit -q --allow-empty -m a';
  execFileSync('sh', ['-c', commit], { cwd: dir, env });
  const read = (command) =>
    readCommitDate({ command, network: [], tree: {} }, { dir, commit: 'HEAD', withheld: [], links: [] });
  expect(read('npm i --before "$AGENTSPAWN_COMMIT_DATE"')).toBe('2020-02-03T04:05:06.000Z');
  expect(read('npm i')).toBeUndefined();
});

test('no password survives in an address', () => {
  const secret = fc.stringMatching(/^[\w%:@!$.-]*$/);
  holds(secret, (text) => stripLogins(`https://${text}@a.test/b?${text}`) === 'https://a.test/b');
  expect(stripLogins('https://me:ab/cd@a.test http://a.test:81/@shop')).toBe('https://a.test http://a.test:81/@shop');
});

sandboxed.for([
  ['echo npm error code E401; exit 1', /exit code 1\.\nnpm error code E401\nA registry asked for a login/],
  ['curl -sf https://other.test', /refused a connection to other\.test\. Add .*`setup-network:`/],
  ['sleep 60', /did not finish within 0\.5 s\.\nRaise `command-timeout:`/],
])('a failure names its fix, and is not tried again for the next row: %s', async ([setup, message]) => {
  const { check, countRuns } = open();
  const options = { network: ['registry.test'], timeoutSeconds: setup === 'sleep 60' ? 0.5 : 60 };
  for (const text of ['1', '2'])
    await expect(check(setup, { a: text }, 'true', options)).rejects.toMatchObject({
      fault: { cause: 'failed', isSetup: true, message: expect.stringMatching(message) },
    });
  expect(countRuns()).toBe(1);
});

test('a start that has the file which a failed one lacked gets its own try', async () => {
  const { check } = open({ sandbox: false });
  const files = { 'install.sh': 'cat data/prices.txt' };
  await expect(check('sh install.sh', files, 'true')).rejects.toThrow('prices.txt');
  expect(await check('sh install.sh', { ...files, 'data/prices.txt': '' }, 'true')).toMatchObject({ code: 0 });
});

test('an interrupt stops it, and leaves nothing in the cache', async () => {
  const { root, cache, check } = open({ sandbox: false });
  const stop = new AbortController();
  const exit = check(`${MAKE}; touch ${root}/started; sleep 60`, {}, 'true', { signal: stop.signal });
  await vi.waitUntil(() => existsSync(join(root, 'started')), 60_000);
  stop.abort();
  await expect(exit).rejects.toMatchObject({ fault: { cause: 'cancelled' } });
  expect(readdirSync(cache)).toEqual([]);
});

test('the least recently used entry goes when the cache is full', async () => {
  const { root, blobs } = open();
  const cache = new SetupCache(root, 25);
  const start = new StartFiles({ command: '', network: [], tree: {} }, undefined, blobs);
  const add = async (key) => {
    const { files } = await cache.add(key, async (dir) => {
      mkdirSync(dir);
      return { inputs: {}, changes: {}, place: '', anchored: [], releases: [], bytes: 10 };
    });
    utimesSync(join(files, '..'), 1, 1);
  };
  await add('a');
  await add('b');
  cache.find('a', start);
  await add('c');
  expect(['a', 'b', 'c'].filter((key) => cache.find(key, start))).toEqual(['a', 'c']);
});

test.for([
  ["python3 -m venv .venv && .venv/bin/pip install -e '.[test]' pytest", 'tests/test_new.py', true],
  ['python3 -m venv .venv && .venv/bin/pip install -e . pytest', 'src/new/__init__.py', false],
  ['python3 -m venv .venv && .venv/bin/pip install -e . pytest', 'src/new.py', false],
  ['python3 -m venv .venv && .venv/bin/pip install . pytest', 'tests/test_new.py', false],
  ['.venv/bin/pip install -e . && make', 'tests/test_new.py', false],
] as const)('%s, which listed the folders, serves a start with %s: %s', ([command, added, serves]) => {
  const { blobs, toTree } = open();
  const startOf = (more) =>
    new StartFiles(
      { command, network: [], tree: toTree({ 'src/a/__init__.py': '', 'tests/a.py': '', ...more }) },
      undefined,
      blobs,
    );
  expect(startOf({ [added]: '' }).matches(startOf({}).describe(['/', 'src/', 'tests/']))).toBe(serves);
});

test.for([
  [{}, {}, true],
  [{ prepare: 'tsc' }, {}, false],
  [{}, { hasInstallScript: true }, false],
  [{}, { link: true }, false],
])(
  'where reads cannot be traced, `npm ci` with scripts %j and a package %j is shared: %s',
  ([scripts, item, isShared]) => {
    const { blobs, toTree } = open();
    const tree = toTree({
      'package.json': JSON.stringify({ scripts }),
      'package-lock.json': JSON.stringify({ packages: { 'node_modules/a': item } }),
    });
    expect(readsNoSource({ command: 'npm ci', network: [], tree }, blobs)).toBe(isShared);
  },
);

test('a set-up needs consent, and again when its command or hosts change', () => {
  const lab = openLab({ suite: { keys: 'setup: npm ci\nsetup-network: [a.test]\n' } });
  for (const change of ['a.test', 'npm ci']) {
    expect(() => requireConsent(lab.load())).toThrow('the set-up: npm ci');
    lab.approve();
    requireConsent(lab.load());
    lab.editSuite((suite) => suite.replace(change, `${change}x`));
  }
  expect(() => requireConsent(lab.load())).toThrow('the set-up: npm cix');
});
