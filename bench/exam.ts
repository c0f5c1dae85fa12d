import { examFiles, parseRow } from '../tests/support/exam.ts';
import { putGreeter, succeed } from '../tests/support/greeter.ts';
import { amount, ratio, timed } from './measure.ts';

const ROWS = 200;
const MODEL_MS = 2000;
const CONCURRENCY = 4;
const VALIDATE = `validate greeter --no-baseline --concurrency ${CONCURRENCY}`;

export default async function* (box) {
  putGreeter(box, { files: examFiles({ heldOut: ROWS }) });
  await box.agentspawn(`${VALIDATE} --case one,two,three,four,five`);
  const { requests } = box.model;
  requests.length = 0;
  box.model.respond = ({ raw }) => ({ text: parseRow(raw).label, delay: MODEL_MS });
  const ms = await timed(() => succeed(box, VALIDATE));
  yield ratio("200 rows / the model's own time", ms, (ROWS * MODEL_MS) / CONCURRENCY, 1.2);
  yield amount('agent calls', requests.length, ROWS, 'calls');
  yield amount('judge calls', requests.filter(({ schema }) => schema).length, 0, 'calls');
  await succeed(box, VALIDATE);
  yield amount('the same exam again', requests.length - ROWS, 0, 'calls');
}
