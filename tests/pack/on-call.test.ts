import { join } from 'node:path';
import { expect, test } from 'vitest';
import { requireValid } from '../../scripts/formats/finding.ts';
import { overrideReplies } from '../../scripts/formats/mocks.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { answerCall } from '../../scripts/mocks/replies.ts';
import { listUnmockedServers } from '../../scripts/mocks/servers.ts';
import { ROOT } from '../support/pack.ts';

const linted = lintAgent({ name: 'on-call', dir: join(ROOT, 'reference/examples/on-call'), workspace: ROOT });

test('the on-call example is clean, and needs no real server', () => {
  expect(linted.findings).toEqual([]);
  expect(listUnmockedServers(requireValid(linted))).toEqual([]);
});

test("each issue that a case expects is one that its tracker gives for the alert's service", () => {
  const { suite } = requireValid(linted);
  for (const { turns, mocks } of suite.cases) {
    const [{ prompt, checks }] = turns;
    const query = /(\w+):/.exec(prompt)[1];
    const mock = overrideReplies(suite.mocks.tracker, mocks?.tracker);
    const input = { query, title: '', body: '' };
    const replies = mock.tools.map(({ name }) => answerCall(mock, { server: 'tracker', tool: name, input }, []));
    for (const id of JSON.stringify(checks).match(/PLAT-\d+/g) ?? []) expect(JSON.stringify(replies)).toContain(id);
  }
});
