// Many rows at once. `ROWS_AGENTS=subagent,standalone` measures only those. It reads /proc, so it needs Linux.
import { readdirSync, readFileSync } from 'node:fs';
import { formatCsv } from '../scripts/formats/csv.ts';
import { examFiles, LABELS, makeRows, parseRow, rowFiles } from '../tests/support/exam.ts';
import { briefOf, putGreeter, succeed } from '../tests/support/greeter.ts';
import { git } from '../tests/support/pack.ts';
import { amount, ratio, timed } from './measure.ts';

const ROWS = 400;
const MODEL_MS = 2000;
const CONCURRENCY = 32;
/** Calls are whole, so 400 rows take 13 rounds. */
const MODELS_OWN_MS = Math.ceil(ROWS / CONCURRENCY) * MODEL_MS;
const AGENTS = {
  subagent: { target: 'user' },
  standalone: { target: 'standalone' },
  'lookup subagent': { target: 'user', lookup: 8 },
  'lookup standalone': { target: 'standalone', lookup: 8 },
};

/** Unlike the held-out rows, or the lookup would leave them out. */
const PRACTICE = Array.from({ length: 3000 }, (_, at) => ({
  Message: `My ${LABELS[at % 4]} ticket ${(at * 7919).toString(36)} about ${(at * 104_729).toString(36)} is still open`,
  Queue: LABELS[at % 4],
}));

function readProc(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

const listFields = (pid) =>
  readProc(pid, 'stat')
    .replace(/^.*\) /s, '')
    .split(' ');

function listDescendants() {
  const parents = readdirSync('/proc').flatMap((pid) => (/^\d+$/.test(pid) ? [[pid, listFields(pid)[1]]] : []));
  const below = (root) => parents.flatMap(([pid, parent]) => (parent === root ? [pid, ...below(pid)] : []));
  return below(String(process.pid));
}

/** In MB, by proportional set size: a page that several processes share, as of the CLI's program, counts once. */
const readMemory = () =>
  listDescendants().reduce(
    (sum, pid) => sum + Number(/^Pss:\s*(\d+)/m.exec(readProc(pid, 'smaps_rollup'))?.[1] ?? 0),
    0,
  ) / 1024;

/** Of the children that have ended, with theirs. */
const readCpuSeconds = () => (Number(listFields('self')[13]) + Number(listFields('self')[14])) / 100;

async function* measure(box, name, args) {
  const { requests } = box.model;
  const samples = [];
  requests.length = 0;
  box.model.respond = ({ raw }) => {
    // Reading the memory is slow, so it is done only now and then. Processes grow, so the last sample is near the end.
    if ([ROWS / 2, ROWS - 20].includes(requests.length)) samples.push(readMemory());
    return { text: parseRow(raw.slice(raw.indexOf('Parcel hidden'))).label, delay: MODEL_MS };
  };
  const cpuBefore = readCpuSeconds();
  const ms = await timed(() => succeed(box, `${args} --concurrency ${CONCURRENCY}`));
  const processes = new Set(requests.map(({ headers }) => headers['x-claude-code-session-id'])).size;
  const detail = `${processes} CLIs, ${Math.round(readCpuSeconds() - cpuBefore)} s of CPU`;
  yield ratio(`${name} / the model's time`, ms, MODELS_OWN_MS, 1.3);
  yield amount('  memory of all its processes', Math.max(...samples), 3000, 'MB', detail);
  yield amount('  calls', requests.length, ROWS, 'calls');
}

export default async function* (box) {
  box.put('rows.csv', formatCsv(['Message'], makeRows('hidden', ROWS)));
  for (const [kind, brief] of Object.entries(AGENTS)) {
    if (!(process.env.ROWS_AGENTS?.split(',').includes(kind) ?? true)) continue;
    const name = kind.replaceAll(/\W+/g, '-');
    putGreeter(box, {
      name,
      files: {
        ...examFiles(),
        ...rowFiles(PRACTICE, makeRows('hidden', ROWS)),
        'design-brief.md': briefOf(name, { goal: 85, ...brief }),
      },
    });
    box.model.respond = () => 'ok';
    await succeed(box, `approve ${name}`);
    await box.agentspawn(`validate ${name} --no-baseline --no-exam`);
    yield* measure(box, `exam, ${kind}`, `validate ${name} --no-baseline`);
    await box.agentspawn(`deliver ${name}`);
    // Claude Code runs `git status` for each subagent. In a clone that has never run it, git hashes every file each time.
    git(box.workspace, 'status');
    yield* measure(box, `run --each, ${kind}`, `run ${name} --each rows.csv --prompt {{Message}} --out ${name}.csv`);
  }
}
