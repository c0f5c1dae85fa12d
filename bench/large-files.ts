import { randomBytes } from 'node:crypto';
import { appendFileSync, linkSync, rmSync } from 'node:fs';
import { examFiles, parseRow } from '../tests/support/exam.ts';
import { putGreeter, UNSCORED } from '../tests/support/greeter.ts';
import { LOAD, skillOf } from '../tests/support/skill.ts';
import { amount, inTurns, node, peakMemory, ratio } from './measure.ts';

const MB = 2 ** 20;
const MOST_MB = 600;
const FOLDER = 'generated-agents/greeter';
const COMMANDS = ['lint', 'approve', 'validate --no-baseline', 'deliver', 'status', 'verify'];

const toText = (bytes): Buffer => Buffer.alloc(bytes, 'Order 4711 was sent on Monday — by “express”.\r\n');

const GATED_FIXTURE = {
  keys: 'scores: false\nfixture: shop\n',
  more: '## Gate safe\n\n- file `*.txt` lacks `secret`\n',
};

/** How a file is read depends on where it lies. */
const PLACES = [
  { path: 'notes/orders.txt', create: toText, agent: { files: examFiles({ heldOut: 20 }) } },
  { path: 'evals/shop/orders.txt', create: toText, agent: { suite: GATED_FIXTURE } },
  { path: 'docs/orders.txt', create: toText, agent: { suite: UNSCORED } },
  { path: 'assets/film.mp4', create: randomBytes, agent: skillOf() },
];

function startAgain(box, agent): void {
  for (const path of [FOLDER, `${box.home}/.claude/agents`]) rmSync(box.path(path), { recursive: true, force: true });
  putGreeter(box, agent);
}

/** The command that takes the most memory, from the first lint to the check of the delivery. */
async function findHungriest(box): Promise<{ command: string; megabytes: number }> {
  const memory = peakMemory(box);
  const peaks = [];
  for (const command of COMMANDS) {
    // Unlike `node`, this lets the scripted model answer meanwhile.
    const args = [process.execPath, ...memory.args, box.bin, ...command.split(' '), 'greeter'];
    const { code, stdout, stderr } = await box.run(args);
    if (code !== 0) throw new Error(`${command} gave: ${stdout}${stderr}`);
    peaks.push({ command, megabytes: memory.read() });
  }
  return peaks.reduce((a, b) => (b.megabytes > a.megabytes ? b : a));
}

export default async function* (box) {
  box.model.respond = ({ raw }) =>
    box.has(`${FOLDER}/SKILL.md`) && !raw.includes('tool_result')
      ? { tool: LOAD.name, input: LOAD.input }
      : { text: parseRow(raw)?.label ?? 'ok' };
  for (const { path, create, agent } of PLACES) {
    startAgain(box, agent);
    box.put(`${FOLDER}/${path}`, create(100 * MB));
    const { command, megabytes } = await findHungriest(box);
    yield amount(`peak memory with 100 MB in ${path}`, megabytes, MOST_MB, 'MB', command);
  }

  startAgain(box, { files: examFiles() });
  const lint = node(box, [box.bin, 'lint', 'greeter']);
  const film = box.put('../film.mp4', '');
  const scene = randomBytes(100 * MB);
  for (let scenes = 0; scenes < 6; scenes++) appendFileSync(film, scene);
  const lintBesideFilm = (): Promise<number> => {
    linkSync(film, box.path(`${FOLDER}/film.mp4`));
    return lint().finally(() => rmSync(box.path(`${FOLDER}/film.mp4`)));
  };
  const [withFilm, without] = await inTurns(5, lintBesideFilm, lint);
  yield ratio('lint beside a video of 600 MB / without', withFilm, without, 2);
}
