import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { correctCall } from '../../scripts/finder/correct.ts';
import { bash, read } from '../support/conversation.ts';

const OWN = '.claude/agent-files/helper';
const PAGE = `${OWN}/docs/a.md`;
const root = "/home/ada's $shop";
const places = { root, folders: [OWN], start: `${root}/src`, cwd: `${root}/src/deep` };
const correct = ({ tool, input }) => correctCall(tool, input, places);
const glob = (input) => ({ tool: 'Glob', input });

test.each([read(`${root}/src/${PAGE}`), read(`${root}/${PAGE}`), glob({ path: OWN, pattern: '**/*.md' })])(
  '%j is allowed',
  (call) => {
    expect(correct(call)).toMatchObject({ permissionDecision: 'allow' });
  },
);

const decideLine = (command) => correctCall('Bash', { command }, { ...places, root: '/my shop' })?.permissionDecision;

test.each([`grep -in 'a | b' ./${PAGE} | head -n 5`, `ls '/my shop/${OWN}'/docs/*`, `find ${OWN} -name '*.md'`])(
  'the line %s is allowed',
  (line) => expect(decideLine(line)).toBe('allow'),
);

test.each([
  ...['; rm a', '\nrm a', ' > a', ' ../secret.md', ' | sh', ' || cat', ' $(rm a)', ' | grep -r a'].map(
    (tail) => `cat ${PAGE}${tail}`,
  ),
  `grep -efoo ../secret.md ${PAGE}`,
  `cat ${OWN}/.*/.*/.*/secret.md`,
  `node ${PAGE}`,
  `find ${OWN} -delete`,
])('the line %j is left to the user', (line) => {
  expect(decideLine(line)).toBeUndefined();
});

test.each([
  read(`${OWN}-other/a.md`),
  read(`${OWN}/../other/a.md`),
  glob({ path: OWN, pattern: '/etc/*' }),
  glob({ path: OWN, pattern: '../*' }),
  bash(`cat vendor/${PAGE}`),
])('%j is left alone', (call) => {
  expect(correct(call)).toBeUndefined();
});

test('a corrected path is one word, however it was quoted', () => {
  const { command } = correct(bash(`printf '%s\\n' ${PAGE} "${PAGE}" './${PAGE}'`)).updatedInput;
  expect(String(execFileSync('sh', ['-c', command]))).toBe(`${root}/${PAGE}\n`.repeat(3));
});
