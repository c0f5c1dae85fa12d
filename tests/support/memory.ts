// An evaluation with no CLI: a function stands for the model, and trials and grades are kept in a Map.
import { BACKENDS } from '../../scripts/backends/registry.ts';
import { createDependencies } from '../../scripts/evals/dependencies.ts';

export function memoryStorage() {
  const folders = new Map();
  const split = (path) => [path.slice(0, path.lastIndexOf('/')), path.slice(path.lastIndexOf('/') + 1)];
  return {
    folders,
    list: (folder) => [...(folders.get(folder)?.keys() ?? [])].sort(),
    listAll: (under) =>
      [...folders].flatMap(([folder, files]) =>
        `${folder}/`.startsWith(`${under}/`) ? [...files.keys()].map((name) => `${folder}/${name}`) : [],
      ),
    read: (path) => folders.get(split(path)[0])?.get(split(path)[1]),
    write(path, content) {
      const [folder, name] = split(path);
      folders.set(folder, (folders.get(folder) ?? new Map()).set(name, Buffer.from(content)));
    },
    remove: (path) => folders.get(split(path)[0])?.delete(split(path)[1]),
  };
}

export const memoryStorages = () => ({ records: memoryStorage(), failures: memoryStorage(), exams: memoryStorage() });

/** What a kill leaves: the storages as they are now, which the dying run no longer writes to. */
export function copyStorages(storages) {
  const copies = memoryStorages();
  for (const [name, { folders }] of Object.entries(storages))
    for (const [dir, files] of folders) copies[name].folders.set(dir, new Map(files));
  return copies;
}

/** A judge's answers, all alike, in the shape that the question asks for. */
export function answerAll({ schema }, { pass = true, score = 5, quote = '' } = {}) {
  return Object.fromEntries(
    Object.entries(schema.properties).map(([key, field]) => [
      key,
      { reason: 'A scripted grade.', quote, ...('pass' in field.properties ? { pass } : { score }) },
    ]),
  );
}

const nameAsked = ({ schema: { properties } }) => (properties.edits ? 'proposer' : properties.done ? 'user' : 'judge');

/**
 * `world.respond({ variant, instructions, prompt, turn })` gives a reply, or `{ reply, texts, calls, files, fault, cost }`.
 * `world.user({ persona, conversation, question })` gives a message, nothing once it is done, `{ structured }` or `{ fault }`.
 * `world.judge(question)` gives `{ pass, score, quote }`, `{ structured }` or `{ fault }`. `world.command(spec)` gives
 * `{ code, stderr }`, and `world.selfTest(route)` its result. Unanswered, the agent says "ok", the judge gives full marks, and a command succeeds.
 */
export function memoryExecutor(world, blobs) {
  const call = (control, kind, answer) =>
    control.slot(async () => {
      world.calls.push(kind);
      const { cost = 0.01, ...outcome } = await answer();
      const usage = { inputTokens: 100, outputTokens: 10, costUsd: cost };
      control.onUsage(usage);
      return { reply: '', texts: [], calls: [], usage, exitCode: 0, ...outcome };
    });
  const toChanges = (files) =>
    Object.fromEntries(
      Object.entries(files).map(([path, text]) => [
        path,
        text === null ? null : { hash: blobs.save(Buffer.from(text)), kind: 'file' },
      ]),
    );
  return {
    converse({ variant, tree }, work) {
      let turn = 0;
      const instructions = Object.values(variant.files)
        .map((entry) => blobs.read(entry))
        .join('\n');
      return work((prompt, control) =>
        call(control, variant.label, async () => {
          const step = (await world.respond?.({ variant, prompt, tree, instructions, turn: ++turn })) ?? 'ok';
          const { reply = '', files = {}, calls = [], ...rest } = typeof step === 'string' ? { reply: step } : step;
          const made = calls.map((part) => ({ input: {}, output: '', denied: false, ...part }));
          return { reply, texts: [reply], calls: made, changes: toChanges(files), model: variant.model, ...rest };
        }),
      );
    },
    ask: (question, control) =>
      call(control, nameAsked(question), async () => {
        if (nameAsked(question) === 'user') {
          const step = await world.user?.({ ...JSON.parse(question.prompt), question });
          return typeof step === 'object' ? step : { structured: { message: step ?? '', done: step === undefined } };
        }
        if (question.schema.properties.edits) return { structured: await world.propose(JSON.parse(question.prompt)) };
        const step = (await world.judge?.(question)) ?? {};
        return { structured: answerAll(question, step), model: question.model, ...step };
      }),
    runCommand: async (spec) => ({ code: 0, stdout: '', stderr: '', ...world.command?.(spec) }),
    selfTest: async (route) => world.selfTest?.(route) ?? { status: 'passed' },
    observes: (backend, tool) => BACKENDS[backend].observes(tool),
    probe: async (_, { model = world.defaultModel ?? 'default-model' }) => ({
      modelName: model,
      model,
      defaultEndpoint: !world.customEndpoint,
      costKnown: !world.customEndpoint,
    }),
  };
}

/** What `openDependencies` gives, over `world.storages`. */
export function memoryDependencies(agent, world) {
  return createDependencies(agent, world.storages, (blobs) => memoryExecutor(world, blobs));
}
