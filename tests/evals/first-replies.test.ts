import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { examFiles, LABELS, makeRows, parseRow, rowFiles } from '../support/exam.ts';
import { createLab } from '../support/lab.ts';
import { copyStorages, memoryStorages } from '../support/memory.ts';
import { openLab } from '../support/scratch.ts';
import { draw } from '../support/simulation.ts';

const CHECKS = {
  'reply is `{{Queue}}`': (reply, label) => reply === label,
  'reply matches `^(Queue: )?{{Queue}}$`': (reply, label) => reply.replace('Queue: ', '') === label,
};

/** An agent whose every reply is a new draw, with a ledger of what an honest exam must report. */
class World {
  heldOut = makeRows('hidden', 20);
  practice = makeRows('open', 20);
  check = Object.keys(CHECKS)[0];
  /** By input: the first reply, and the label that the row had when an exam last held it out. */
  replies = new Map();
  labels = new Map();
  /** The rows of every exam that made a call. */
  taken = new Set();
  attempts = new Map();
  outcomes = new Set();
  /** Each row meets one error at most, since three would make it wrong. */
  failedRows = new Set();
  draws = 0;
  checkouts = 0;
  words = 0;

  constructor(
    readonly root,
    readonly seed,
  ) {
    this.lab = createLab(join(root, 'first'), { files: examFiles() });
  }

  reveal() {
    this.practice.push(...this.heldOut.splice(0));
  }

  addRows(amount) {
    // Each needs a word of its own, or it would be taken for a removed row with another number.
    for (const row of makeRows('later', amount, 1000 * ++this.checkouts))
      this.heldOut.push({ ...row, Message: `${row.Message} on ${'x'.repeat(++this.words)}` });
  }

  removeRows(amount) {
    this.heldOut.splice(0, amount);
  }

  correctLabel(index) {
    const row = this.heldOut[index];
    if (row) row.Queue = LABELS[(LABELS.indexOf(row.Queue) + 1) % 4];
  }

  correctCheck() {
    this.check = Object.keys(CHECKS).find((check) => check !== this.check);
  }

  deleteRecords() {
    this.lab.storages.records.folders.clear();
  }

  newCheckout() {
    const root = join(this.root, `checkout-${++this.checkouts}`);
    cpSync(this.lab.root, root, { recursive: true, filter: (path) => !path.endsWith('.agentspawn') });
    const storages = { ...memoryStorages(), exams: this.lab.storages.exams };
    this.lab = Object.assign(createLab(root, { isCheckedOut: true }), { storages });
  }

  tally() {
    const passes = [...this.replies].map(([input, reply]) => CHECKS[this.check](reply, this.labels.get(input)));
    return { passed: passes.filter(Boolean).length, total: passes.length };
  }

  /** An exam is a new attempt unless its rows, labels and check are an earlier one's, or it only reads an earlier one's results. */
  noteAttempt(isFinished) {
    const name = (inputs) =>
      JSON.stringify([this.check, [...new Set(inputs)].sort().map((one) => [one, this.labels.get(one)])]);
    const outcome = name([...this.replies.keys()]);
    if (this.replies.size === 0 || this.outcomes.has(outcome)) return;
    if (isFinished) this.outcomes.add(outcome);
    this.attempts.set(name([...this.taken, ...this.heldOut.map(({ Message }) => Message)]), this.tally());
  }

  /** The call numbered `at` meets the `trouble`. Gives nothing if the run was killed. */
  async validate({ trouble, at, fresh } = {}) {
    const { lab } = this;
    const section = `## Examples\n\n> {{Message}}\n\n- ${this.check}\n`;
    const files = { ...examFiles({ section }), ...rowFiles(this.practice, this.heldOut) };
    for (const [path, content] of Object.entries(files)) lab.put(path, content);
    for (const { Message, Queue } of this.heldOut) this.labels.set(Message, Queue);
    const known = this.replies.size;
    let calls = 0;
    let isKilled = false;
    lab.respond = async ({ prompt }) => {
      const row = parseRow(prompt);
      if (!row) return 'ok';
      for (const { Message } of this.heldOut) this.taken.add(Message);
      // The calls before this one are stored by then.
      await nextTick();
      const isTroubled = calls++ === at;
      if (isTroubled && trouble === 'kill') Object.assign(lab, { storages: copyStorages(lab.storages) });
      isKilled ||= isTroubled && trouble === 'kill';
      if (isKilled) throw new Error('killed');
      if (isTroubled && trouble && !this.failedRows.has(prompt)) {
        this.failedRows.add(prompt);
        return { fault: { cause: trouble, message: 'Scripted.', exhausted: true } };
      }
      const reply = [row.label, row.label, `Queue: ${row.label}`, row.wrong][
        Math.floor(4 * draw(this.seed, this.draws++))
      ];
      if (!this.replies.has(prompt)) this.replies.set(prompt, reply);
      return reply;
    };
    const result = await lab
      .validate({ concurrency: 1, fresh })
      .catch((error) => void expect(error.message).toBe('killed'));
    if (result || this.replies.size > known) this.noteAttempt(Boolean(result));
    return result;
  }
}

const change = fc.oneof(
  fc.constantFrom(['reveal'], ['correctCheck'], ['deleteRecords'], ['newCheckout']),
  fc.tuple(fc.constantFrom('addRows', 'addRows', 'removeRows', 'correctLabel'), fc.integer({ min: 1, max: 12 })),
);
const step = fc.record({
  changes: fc.array(change, { maxLength: 3 }),
  trouble: fc.constantFrom(undefined, 'kill', 'kill', 'failed', 'login', 'limit'),
  at: fc.nat(12),
  fresh: fc.boolean(),
});

test("whatever happens to an unchanged agent's exam, its rate is that of its first replies, and every attempt is listed", async () => {
  const { root } = openLab();
  let worlds = 0;
  const property = fc.asyncProperty(fc.nat(), fc.array(step, { minLength: 2, maxLength: 6 }), async (seed, steps) => {
    const world = new World(join(root, `world-${++worlds}`), seed);
    vi.stubEnv('XDG_STATE_HOME', join(world.root, 'state'));
    for (const { changes = [], ...run } of [...steps, {}]) {
      for (const [name, amount] of changes) world[name](amount);
      const result = await world.validate(run);
      if (result) expect(result.run.exam).toMatchObject({ ...world.tally(), history: [...world.attempts.values()] });
    }
  });
  await fc.assert(property, { seed: 20_261_227, numRuns: 25 });
});
