// An invented repository with a history of bug fixes, whose tests need nothing but `node`, and a suite for it.
import { suiteOf } from './greeter.ts';
import { createRepository } from './repository.ts';

/** Runs the test files that it is given, or all of them. */
const RUNNER = `const { readdirSync } = require('node:fs');
const given = process.argv.slice(2);
for (const file of given.length > 0 ? given : readdirSync('test').map((name) => 'test/' + name)) require('./' + file);
`;

const testOf = (name, input, output) =>
  `require('node:assert').strictEqual(require('../src/${name}.js')(${input}), ${output});\n`;

/** Bug `number`, from 1: a function that subtracts where it should add. */
export function bugOf(number) {
  const name = `fee${number}`;
  return {
    task: `Fix ${name}, which takes ${number} off the price instead of adding it`,
    source: `src/${name}.js`,
    broken: `module.exports = (price) => price - ${number};\n`,
    fixed: `module.exports = (price) => price + ${number};\n`,
    test: `test/${name}.test.js`,
    testText: testOf(name, 100, 100 + number),
  };
}

/** The bug that a prompt asks about, if any. */
export function findBug(prompt) {
  const [, number] = /Fix fee(\d+)/.exec(prompt) ?? [];
  return number && bugOf(Number(number));
}

/**
 * The first commit has every bug, and `files`. Each later one fixes a bug and adds its test.
 * `fixes` has each bug with its `parent` and `commit`, oldest first.
 */
export function createHistory(dir, { bugs = 3, files = {} } = {}) {
  const repository = createRepository(dir);
  const all = Array.from({ length: bugs }, (_, index) => bugOf(index + 1));
  const first = repository.commit('Start the shop', {
    '.gitignore': 'node_modules/\ncoverage/\n.env\n',
    'package.json': `${JSON.stringify({ name: 'shop', private: true, scripts: { test: 'node run-tests.js' } })}\n`,
    'run-tests.js': RUNNER,
    'src/double.js': 'module.exports = (price) => price * 2;\n',
    'test/double.test.js': testOf('double', 4, 8),
    ...Object.fromEntries(all.map(({ source, broken }) => [source, broken])),
    ...files,
  });
  let head = first;
  const fixes = all.map((bug) => {
    const parent = head;
    head = repository.commit(bug.task, { [bug.source]: bug.fixed, [bug.test]: bug.testText });
    return { ...bug, parent, commit: head };
  });
  return { ...repository, first, head, fixes };
}

const sectionOf = (heading, { parent, commit, task, test }) => `## ${heading}

- ref: ${parent}
- solution: ${commit}
- hidden: test/**

> ${task}

- run \`node run-tests.js ${test}\` succeeds
- run \`node run-tests.js\` succeeds
`;

export const HISTORY_EXAMPLES = sectionOf('Examples', {
  parent: '{{parent}}',
  commit: '{{commit}}',
  task: '{{task}}',
  test: '{{tests}}',
});

/** One of `fixes` as a case of the suite. */
export const caseOf = (fix, id = 'fix') => sectionOf(`Case ${id}`, fix);

/** The greeter's five cases at the newest commit, and then `more`. */
export function historySuiteOf({ dir, head }, { keys = '', more = HISTORY_EXAMPLES } = {}) {
  return suiteOf({ keys: `scores: false\nrepo: ${dir}\nref: "${head}"\n${keys}`, more });
}

/** The rows that `examples --from-git` makes of `fixes`. */
export const rowsOf = (fixes) => fixes.map(({ commit, parent, test, task }) => ({ commit, parent, tests: test, task }));
