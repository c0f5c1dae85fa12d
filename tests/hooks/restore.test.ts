import { expect, test } from 'vitest';
import { putGreeter, succeed } from '../support/greeter.ts';
import { shellCall } from '../support/hooks.ts';
import { sandbox } from '../support/scratch.ts';

const DIR = 'generated-agents/greeter';
const AGENT = `${DIR}/agent.md`;
const INSTALL = '../home/.claude/agents/mine.md';

/** As the first release left them: one folder for each call, and no index. */
async function withHeldFiles() {
  const box = await sandbox();
  putGreeter(box, { source: false });
  box.put(`${DIR}/.agentspawn/held/2026-01-01T10-00-00.000Z-7/agent.md`, 'older');
  box.put(`${DIR}/.agentspawn/held/2026-01-02T10-00-00.000Z-8/agent.md`, 'newer');
  box.put(`generated-agents/.agentspawn/held/2026-01-02T10-00-00.000Z-8${box.path(INSTALL)}`, 'mine');
  box.put('generated-agents/.agentspawn/held/2026-01-02T10-00-00.000Z-8/loose.md', 'loose');
  return box;
}

test('restore lists, puts back without overwriting, and approves nothing', async () => {
  const box = await withHeldFiles();
  const { held } = (await succeed(box, 'restore --json')).json;
  expect(held.map(({ from }) => from).sort()).toEqual(
    [INSTALL, AGENT, AGENT, 'generated-agents/loose.md'].map((path) => box.path(path)).sort(),
  );
  expect((await box.agentspawn('restore nowhere.md')).code).toBe(2);
  await succeed(box, `restore ${INSTALL}`);
  expect([INSTALL, AGENT].map(box.has)).toEqual([true, false]);

  const { code, json } = await box.agentspawn('restore --all --json');
  expect(code).toBe(1);
  expect(json.held.map(({ heldAt }) => box.read(heldAt))).toEqual(['older']);
  expect((await shellCall(box, 'true')).stdout).toBe('');
  expect([AGENT, INSTALL, 'generated-agents/loose.md'].map((path) => box.read(path))).toEqual([
    'newer',
    'mine',
    'loose',
  ]);
  expect((await succeed(box, 'status greeter --json')).json.agents[0].approved).toBe(false);
});

test('a model gets a held file back only once its gate is open', async () => {
  const box = await withHeldFiles();
  const asModel = () => box.agentspawn('restore --all --json', { env: { CLAUDECODE: '1' } });
  expect(await asModel()).toMatchObject({ code: 1, json: { restored: [] } });
  await shellCall(box, `cp ${DIR}/.agentspawn/held/*-8/agent.md ${DIR}/`);
  expect(box.has(AGENT)).toBe(false);

  await succeed(box, 'approve greeter');
  await asModel();
  expect([AGENT, INSTALL].map(box.has)).toEqual([true, false]);
});
