import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decideCheck } from '../../scripts/checks/decide.ts';
import { IDLE_TURN } from '../../scripts/checks/turn-state.ts';
import { fillCase, findUnsafePlaceholders, listPlaceholders } from '../../scripts/formats/placeholders.ts';
import { parseSuite } from '../../scripts/formats/suite.ts';
import { holds } from '../support/property.ts';

const parse = (body) => parseSuite('s.md', `---\nformat: 1\n---\n## Examples\n${body}\n`).value.examples;
const withCheck = (check) => parse(`> Hi.\n- ${check}`);
const fillCheck = (template, x) => fillCase(template, { x }).turns[0].checks[0];
const passes = (template, x, state) => decideCheck(fillCheck(template, x), { ...IDLE_TURN, ...state }).passed;
const awkward = fc.string({ unit: fc.constantFrom(...'ab1\\^$.*+?()[]{}|-!@,"\'`;&#'), minLength: 1, maxLength: 6 });

test('every place is filled in one pass, and the text of a check is not', () => {
  const template = parse(
    '~~~ file="in/{{ID}}.txt"\n{{ Größe in cm }}\n~~~\n> {{Message}}\n- reply is `{{id}}`\n\n> Sure?\n- judge: Says {{message}}',
  );
  expect(listPlaceholders(template)).toEqual(['ID', 'Größe in cm', 'Message']);
  expect(fillCase(template, { id: '7', 'GRÖßE IN CM ': '$&', Message: '{{id}}' })).toMatchObject({
    files: { 'in/7.txt': '$&\n' },
    turns: [
      { prompt: '{{id}}', checks: [{ args: ['7'], text: 'reply is `{{id}}`' }] },
      { checks: [{ args: ['Says {{id}}'] }] },
    ],
  });
});

test('a value is text in a regex, before a quantifier and in a class', () => {
  const [twice, inClass] = ['^{{x}}{2}$', '^[{{x}}]+$'].map((regex) => withCheck(`reply matches \`${regex}\``));
  holds(awkward, (x) => {
    expect([x + x, x, 'zz'].map((reply) => passes(twice, x, { reply }))).toEqual([true, false, false]);
    expect([x, 'A'].map((reply) => passes(inClass, x, { reply }))).toEqual([true, false]);
  });
});

test('a value is text in a glob and in a tool pattern', () => {
  const [file, tool] = ['file `{{x}}_*.md` exists', 'tool `Bash(echo {{x}})` called'].map(withCheck);
  holds(
    awkward.filter((x) => !x.includes('\\')),
    (x) => {
      expect([x, 'z', 'zz'].map((name) => passes(file, x, { files: [`${name}_1.md`] }))).toEqual([true, false, false]);
    },
    1000,
  );
  const run = (command) => passes(tool, 'a*', { calls: [{ name: 'Bash', input: { command } }] });
  expect(['echo a*', 'echo ab'].map(run)).toEqual([true, false]);
});

test.for(['{{x}}', "'{{x}}'", '"{{x}}"', '"$(printf %s "{{x}}")"', '"$(true)"{{x}}', '"${NONE}{{x}}"'])(
  'a value is one shell word in %s',
  (word) => {
    const values = ['', 'a  b\nc', '$(echo no) `echo no`', `'"`, ...fc.sample(awkward, { seed: 1, numRuns: 20 })];
    const template = withCheck(`run \`printf '<%s>' ${word}\` succeeds`);
    const script = values.map((x) => fillCheck(template, x).args[0]).join('\n');
    expect(execFileSync('sh', ['-c', script], { encoding: 'utf8' })).toBe(values.map((x) => `<${x}>`).join(''));
  },
);

test.for([
  'run `{{x}} a` succeeds',
  'run `sh -c "echo {{x}}"` succeeds',
  "run `node -e 'f({{x}})'` succeeds",
  'run `eval echo {{x}}` succeeds',
  'run `echo {{x}} | sh` succeeds',
  'run `echo $(( {{x}} ))` succeeds',
  'run `echo "$(( {{x}} ))"` succeeds',
  'run `echo ${A:-{{x}} }` succeeds',
  "run `echo $'{{x}}'` succeeds",
  'run `echo \\{{x}}` succeeds',
  'run `true # {{x}}` succeeds',
  'reply matches `a[b-{{x}}]`',
  'file `[{{x}}].md` exists',
])('%s cannot be made safe', (check) => {
  const template = withCheck(check);
  expect(findUnsafePlaceholders(template.turns[0].checks[0])).toHaveLength(1);
  expect(() => fillCheck(template, 'a')).toThrow('`{{x}}`');
});

test.for(['../secret', '/secret', 'a\\..\\..\\secret', ''])('the path "%s" is refused, and not quoted', (x) => {
  for (const template of [withCheck('file `{{x}}` exists'), parse('~~~ file={{x}}\n~~~\n> Hi.\n- judge: Yes.')]) {
    expect(() => fillCase(template, { x })).toThrow("`{{x}}` does not become a path inside the trial's folder.");
  }
});

test('a cell cannot name a file that starts programs', () => {
  expect(() => fillCase(parse('~~~ file={{x}}\n~~~\n> Hi.\n- judge: Yes.'), { x: '.mcp.json' })).toThrow('programs');
});
