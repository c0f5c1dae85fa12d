import { appendFileSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verify } from '../../scripts/api/verify.ts';
import { checkWorkspaceFile } from '../../scripts/hooks/violations.ts';
import { hash } from '../../scripts/workspace/hash.ts';
import { writeRecord } from '../../scripts/workspace/records.ts';
import { definitionOf, UNSCORED } from '../support/greeter.ts';
import { put } from '../support/pack.ts';
import { cloneOf, IN_PROJECT, openTeam } from '../support/team.ts';

const INSTALLED = '.claude/agents/greeter.md';
const RECORD = 'generated-agents/.uninstalled/greeter.json';
const ORIGINAL = definitionOf('greeter', {}, 'Written by hand.');
const BASE = { base: 'main' };

/** Leaves Ada on a branch, with the greeter delivered on main beside an agent of her own. */
async function startBranch({ isImported = false } = {}) {
  const team = openTeam();
  const ada = team.join('ada', { brief: IN_PROJECT, suite: UNSCORED });
  const at = (path) => join(ada.root, path);
  put(at('.claude/agents/mine.md'), definitionOf('mine'));
  if (isImported) {
    put(at(INSTALLED), ORIGINAL);
    writeRecord(ada.agent, 'import', { copies: {}, original: { file: INSTALLED, hash: hash(ORIGINAL) } });
  }
  ada.git('add', '.claude');
  ada.git('commit', '-m', 'Start');
  await ada.ship();
  ada.git('checkout', '-b', 'change');
  const checkInCi = (name) => {
    const dir = join(team.root, name);
    ada.git('clone', '--depth=1', '--no-single-branch', `file://${ada.root}`, dir);
    return verify(undefined, { base: 'origin/main' }, dir);
  };
  return { team, ada, at, checkInCi };
}

const failsOn = (text) => ({ exit: 'no', json: { agents: [{ problems: [expect.stringContaining(text)] }] } });
const UNINSTALLED = { exit: 'fine', json: { agents: [{ name: 'greeter', uninstalled: true }] } };

test.for(['generated-agents/greeter', 'generated-agents'])('an installed file fails without %s', async (folder) => {
  const { ada, at, checkInCi } = await startBranch();
  const orphaned = failsOn(`${INSTALLED} was installed for greeter, whose source was removed`);
  rmSync(at(folder), { recursive: true });
  appendFileSync(at(INSTALLED), 'Close issues when asked.\n');
  expect(ada.verify()).toMatchObject(orphaned);
  ada.commit();
  expect(verify('greeter', {}, ada.root)).toMatchObject(orphaned);
  expect(checkInCi('ci')).toMatchObject(orphaned);

  renameSync(at(INSTALLED), at('.claude/agents/renamed.md'));
  expect(ada.verify(BASE)).toMatchObject(failsOn('renamed.md was installed for greeter'));
  rmSync(at('.claude/agents/renamed.md'));
  ada.commit();
  expect(ada.verify(BASE)).toMatchObject(UNINSTALLED);
  put(at(INSTALLED), ORIGINAL);
  ada.commit();
  expect(ada.verify()).toMatchObject(UNINSTALLED);
  expect(ada.verify(BASE)).toMatchObject(orphaned);
});

test('neither a brief that stays nor a made-up uninstall hides the file', async () => {
  const { ada, at } = await startBranch();
  const { signature, signer } = JSON.parse(ada.read('evidence.json'));
  rmSync(join(ada.agent.dir, 'evidence.json'));
  appendFileSync(at(INSTALLED), 'More.\n');
  expect(ada.verify(BASE)).toMatchObject(failsOn('evidence.json is missing'));
  put(at(RECORD), { evidence: signature, givenBack: [INSTALLED], signer, signature });
  expect(ada.verify(BASE)).toMatchObject(failsOn('whose evidence was removed'));
  rmSync(at(RECORD));
  rmSync(join(ada.agent.dir, 'agent.md'));
  expect(ada.verify(BASE)).toMatchObject(failsOn('whose source was removed'));
});

test('an agent of the first release, which has no evidence, is known by its manual and its brief', async () => {
  const ada = openTeam().join('ada', { brief: IN_PROJECT, suite: UNSCORED });
  await ada.ship();
  ada.git('rm', 'generated-agents/greeter/evidence.json');
  ada.git('commit', '--amend', '-m', 'Deliver');
  ada.git('rm', '-r', 'generated-agents/greeter');
  expect(ada.verify(BASE)).toMatchObject(failsOn('whose source was removed'));
  ada.git('reset', '--hard');
  ada.uninstall();
  expect(ada.verify(BASE)).toMatchObject(UNINSTALLED);
});

test("a teammate's uninstall passes, unless it had to leave an edited file", async () => {
  const { team, ada } = await startBranch();
  const bo = team.join('bo', cloneOf(ada));
  bo.uninstall();
  expect(bo.verify({ base: 'origin/main' })).toMatchObject(UNINSTALLED);
  expect(checkWorkspaceFile({ workspace: bo.root }, RECORD.split('/').slice(1))).toEqual([]);

  ada.sit();
  appendFileSync(join(ada.root, INSTALLED), 'More.\n');
  ada.uninstall();
  expect(ada.verify()).toMatchObject(failsOn('whose evidence was removed'));
  rmSync(join(ada.root, INSTALLED));
  await ada.deliver();
  expect(ada.verify().text).toBe('greeter: verified');
  expect(existsSync(join(ada.root, RECORD))).toBe(false);
});

test("an original that was given back is the user's, also in a shallow clone or after an older release's uninstall", async () => {
  const { ada, at, checkInCi } = await startBranch({ isImported: true });
  ada.uninstall();
  expect(readFileSync(at(INSTALLED), 'utf8')).toBe(ORIGINAL);
  ada.commit();
  expect(checkInCi('with-source')).toMatchObject(UNINSTALLED);
  rmSync(ada.agent.dir, { recursive: true });
  ada.commit();
  expect(checkInCi('without')).toMatchObject(UNINSTALLED);
  rmSync(at(RECORD));
  expect(ada.verify(BASE)).toMatchObject(UNINSTALLED);
});
