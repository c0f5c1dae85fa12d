import { cpSync, mkdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fingerprint } from '../../scripts/workspace/agent.ts';
import { knownHashes } from '../../scripts/workspace/hash.ts';
import { openCachedRecords } from '../../scripts/workspace/record-cache.ts';
import { programPath, recordPath, writeRecord } from '../../scripts/workspace/records.ts';
import * as seal from '../../scripts/workspace/seal.ts';
import { openFolder, readRecords } from '../../scripts/workspace/storage.ts';
import { openLab } from '../support/scratch.ts';

const edit = (file, from, to) => writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
const cacheFile = (agent) => programPath(agent, 'cache', 'test');

/** Makes every file count as settled. The wait lets the file system's clock tick, as it would have in that time. */
async function settle() {
  await sleep(20);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
  onTestFinished(() => vi.useRealTimers());
}

/** What one command reads, and how many seals it had to check for that. */
function readCached(agent, folder = 'trials/a') {
  const isSealed = vi.spyOn(seal, 'isSealed');
  const storage = openCachedRecords(agent, 'test');
  const records = readRecords(agent, storage, folder);
  const checked = isSealed.mock.calls.length;
  isSealed.mockRestore();
  storage.saveCache();
  return { records, checked };
}

const readPlainly = (agent) => readRecords(agent, openFolder(programPath(agent)), 'trials/a');

async function openCached() {
  const { agent } = openLab();
  writeRecord(agent, 'trials/a/one', { status: 'failed', reply: 'a\tb\nü' });
  vi.stubEnv('AGENTSPAWN_KEY', 'shared');
  writeRecord(agent, 'trials/a/two', { status: 'passed' });
  await settle();
  expect(readCached(agent).checked).toBe(2);
  return agent;
}

test('records that have not changed are not opened again, and the cache is not written again', async () => {
  const agent = await openCached();
  const { ino } = statSync(cacheFile(agent));
  expect(readCached(agent)).toEqual({ records: readPlainly(agent), checked: 0 });
  expect(statSync(cacheFile(agent)).ino).toBe(ino);
});

test('each read gives records of its own, also when they were parsed ahead', async () => {
  const agent = await openCached();
  const storage = openCachedRecords(agent, 'test');
  await sleep(1);
  readRecords(agent, storage, 'trials/a').pop();
  expect(readRecords(agent, storage, 'trials/a')).toEqual(readPlainly(agent));
});

test.each(
  Object.entries({
    'a record is removed': (agent) => rmSync(recordPath(agent, 'trials/a/one')),
    'the folder is removed': (agent) => rmSync(programPath(agent, 'trials'), { recursive: true }),
    'a record is added': (agent) => writeRecord(agent, 'trials/a/three', { status: 'failed' }),
    'a record is edited in place, to the same size and time'(agent) {
      const file = recordPath(agent, 'trials/a/one');
      const { atimeMs, mtimeMs } = statSync(file);
      edit(file, 'failed', 'passed');
      utimesSync(file, atimeMs / 1000, mtimeMs / 1000);
    },
    'the shared key changes': () => vi.stubEnv('AGENTSPAWN_KEY', 'another'),
    'the shared key goes': () => vi.stubEnv('AGENTSPAWN_KEY', undefined),
    "the machine's key goes, and the shared one stays": (agent) =>
      vi.stubEnv('XDG_STATE_HOME', join(agent.workspace, 'other')),
  }),
)('the cache gives what the files give after %s', async (_, change) => {
  const agent = await openCached();
  const before = readPlainly(agent);
  change(agent);
  const after = readPlainly(agent);
  expect(after).not.toEqual(before);
  expect(readCached(agent).records).toEqual(after);
  expect(readCached(agent).records).toEqual(after);
});

test.each(
  Object.entries({
    edited: (file) => edit(file, 'failed', 'passed'),
    'cut short': (file) => writeFileSync(file, readFileSync(file).subarray(0, -9)),
    empty: (file) => writeFileSync(file, ''),
    'a folder'(file) {
      rmSync(file);
      mkdirSync(file);
    },
  }),
)('a cache that is %s is passed over', async (_, damage) => {
  const agent = await openCached();
  damage(cacheFile(agent));
  expect(readCached(agent)).toEqual({ records: readPlainly(agent), checked: 2 });
});

test("another agent's records do not count, though their cache came with them", async () => {
  const agent = await openCached();
  expect(readCached({ ...agent, name: 'other' }).records).toEqual([{ name: 'one' }, { name: 'two' }]);
});

test("a shard's records and cache can be laid over the folder", async () => {
  const agent = await openCached();
  const shard = { ...agent, dir: join(agent.workspace, 'shard') };
  writeRecord(shard, 'trials/a/three', { status: 'failed' });
  readCached(shard);
  cpSync(programPath(shard), programPath(agent), { recursive: true });
  expect(readCached(agent).records.map(({ name }) => name)).toEqual(['one', 'three', 'two']);
});

test('a record is cached only once it has settled, which may be by the end of the command', async () => {
  const { agent } = openLab();
  writeRecord(agent, 'trials/a/one', {});
  readCached(agent);
  expect(readCached(agent).checked).toBe(1);
  const storage = openCachedRecords(agent, 'test');
  readRecords(agent, storage, 'trials/a');
  await settle();
  storage.saveCache();
  expect(readCached(agent).checked).toBe(0);
});

test('the cache drops what the last command did not read, so pruned trials do not live on in it', async () => {
  const agent = await openCached();
  expect(readFileSync(cacheFile(agent), 'utf8')).toContain('trials/a');
  readCached(agent, 'trials/b');
  expect(readFileSync(cacheFile(agent), 'utf8')).not.toContain('trials/a');
});

test("a file's hash from the cache is not used once the file has changed, though its size and times are the same", async () => {
  const { agent, put } = openLab();
  writeRecord(agent, 'trials/a/1', {});
  const file = put('evals/room/a.txt', 'First.');
  await settle();
  const before = fingerprint(agent);
  openCachedRecords(agent, 'test').saveCache();
  knownHashes.clear();
  openCachedRecords(agent, 'test');
  expect(knownHashes.has(file)).toBe(true);
  expect(fingerprint(agent)).toBe(before);
  const { atime, mtime } = statSync(file);
  writeFileSync(file, 'Other.');
  utimesSync(file, atime, mtime);
  expect(fingerprint(agent)).not.toBe(before);
});
