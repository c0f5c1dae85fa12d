import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSuite } from '../../scripts/formats/suite.ts';
import { damaged, holds } from '../support/property.ts';

const RUN = '> Fix it.\n\n- run `npm test` succeeds\n';
const write = (body, keys = 'repo: shop') => `---\nformat: 1\n${keys}\n---\n## Case fix\n\n${body}`;
const parse = (body, keys?) => parseSuite('suite.md', write(body, keys));
const fence = (info, text = 'x') => `\`\`\`${info}\n${text}\n\`\`\`\n\n`;

test('a case takes its commits, globs and hidden files, however they are quoted', () => {
  const settings =
    '- Ref: `abc1234`\n- solution: "def5678"\n- hidden: test/**, `a, b/*`\n- hidden: **/*.{snap,png}\n\n';
  const { value, findings } = parse(`${settings}${fence('js file=a.js', 'stub')}${RUN}\n${fence('hidden file=a.js')}`);
  expect(findings).toEqual([]);
  expect(value.cases[0]).toMatchObject({
    ref: 'abc1234',
    solution: 'def5678',
    hidden: ['test/**', 'a, b/*', '**/*.{snap,png}'],
    files: { 'a.js': 'stub\n' },
    hiddenFiles: { 'a.js': 'x\n' },
  });
});

test.each([
  [fence('js file=a.js hiden') + RUN, 7, '"hiden" means nothing'],
  [fence('file=a b.js') + RUN, 7, 'double quotes'],
  [fence('file=a.js file=b.js') + RUN, 7, '"file=b.js" means nothing'],
  [fence('file=a hidden') + fence('file=a hidden') + RUN, 11, 'already has a file'],
  [`ref: abc1234\n\n${RUN}`, 7, 'reads like a setting'],
  [`**Hidden:** test/**\n\n${RUN}`, 7, 'reads like a setting'],
  [`setup: npm ci\n\n${RUN}`, 7, 'front matter'],
  [`- setup: npm ci\n\n${RUN}`, 7, 'front matter'],
  ['> Fix it.\nsolution: abc1234\n\n- run `a` succeeds', 8, 'sent to the agent'],
  [`- ref: abc1234\n- ref: abc1235\n\n${RUN}`, 8, 'already a `ref:`'],
  [`- ref:\n\n${RUN}`, 7, 'one commit'],
  [`- hidden: a, a\n\n${RUN}`, 7, 'already hidden'],
  [`- hidden: ../a\n\n${RUN}`, 7, 'relative path'],
  [`${RUN}- hidden: test/**`, 10, 'above the first turn'],
  ['- hidden: test\n\n> Hi.\n\n- reply is `a`', 7, '`run` checks'],
  ['- solution: abc1234\n\n> Hi.\n\n- reply is `a`', 7, '`run` checks'],
  [`- ref: abc1234\n\n${RUN}`, 7, 'needs a repository', 'trials: 1'],
  [RUN, 3, 'for `setup:` alone', 'setup-network: [example.com]'],
  [`${RUN}\n## Baseline\n\n> Fix.`, 3, 'plain baseline', 'baseline: plain'],
  ['> Hi.\n\n- reply is `a`', 3, '--timeout', 'command-timeout: 5'],
])('nothing is ignored: %j', (body, line, message, keys?) => {
  expect(parse(body, keys).findings).toMatchObject([{ line, message: expect.stringContaining(message) }]);
});

test("prose and a user's own words are no settings", () => {
  expect(parse(`Solution: add a guard.\nSetup: a shop\n\n> ref: 1234\n${RUN}`).findings).toEqual([]);
});

test('a setting, wherever and however it is written, is either read or reported', () => {
  const line = fc.tuple(
    fc.constantFrom('- ', '* ', '1. ', '', '-', '  - ', '• ', '### ', '- [ ] ', '- **'),
    fc.constantFrom('ref', 'solution', 'hidden', 'Ref', 'HIDDEN'),
    fc.constantFrom(': ', ':', ' : '),
    fc.constantFrom('abc1234', '`abc1234`', '"abc1234"'),
  );
  holds(fc.tuple(line, fc.nat(6)), ([parts, at]) => {
    const lines = `- kind: edge\n\n${RUN}`.split('\n').toSpliced(at, 0, parts.join(''));
    const { value, findings } = parse(lines.join('\n'));
    const isRead = String(value.cases[0][parts[1].toLowerCase()]) === 'abc1234';
    return isRead || findings.some(({ severity }) => severity === 'error');
  });
});

test('a damaged suite gives findings on its own lines, and never throws', () => {
  const text = write(`- ref: abc1234\n- hidden: {a,b}/**, "c"\n\n${fence('js file=a hidden')}${RUN}`);
  holds(damaged(text), (other) =>
    parseSuite('a', other).findings.every(({ line }) => line <= other.split('\n').length),
  );
});
