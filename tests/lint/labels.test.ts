import { describe, expect, test } from 'vitest';
import { hashParts } from '../../scripts/agent/parts.ts';
import { propose } from '../../scripts/delivery/approval.ts';
import { planDelivery } from '../../scripts/delivery/deliver.ts';
import { parseSuite } from '../../scripts/formats/suite.ts';
import { lintAgent } from '../../scripts/lint/agent.ts';
import { givesLabelAway } from '../../scripts/lint/exam-giveaway.ts';
import { lintLabels } from '../../scripts/lint/exam-labels.ts';
import { requireRunnable } from '../../scripts/lint/runnable.ts';
import { recordApproval } from '../../scripts/workspace/evidence.ts';
import { hash } from '../../scripts/workspace/hash.ts';
import { answerRows, examFiles, LABELS, makeRows, rowFiles } from '../support/exam.ts';
import { openLab } from '../support/scratch.ts';
import { cloneOf, IN_PROJECT, openTeam } from '../support/team.ts';

const noise = (number, range) => Number.parseInt(hash(String(number)).slice(0, 8), 16) % range;

test.each([
  ['judge: It agrees with {{Reply}}', '', ['label-given']],
  ['judge: It agrees with {{Reply}}', 'allow-columns: [Chat]\n', []],
  ['reply is `{{Reply}}`', '', []],
])('a transcript that holds the reply, under %s %s', (check, keys, rules) => {
  const suite = parseSuite('suite.md', `---\nformat: 1\n${keys}---\n## Examples\n> {{Chat}}\n- ${check}\n`).value;
  const heldOut = ['bike', 'lock', 'helmet'].map((thing) => {
    const Reply = `We are sorry about the ${thing}, and will refund it today.`;
    return { Chat: `Customer: My ${thing} broke.\nUs: ${Reply}`, Reply };
  });
  const examples = { columns: ['Chat', 'Reply'], input: 'Chat', label: 'Reply', heldOut, practice: [] };
  expect(lintLabels({ suite, template: suite.examples, examples }).map(({ rule }) => rule)).toEqual(rules);
});

describe('another label', () => {
  function lint(checks, labels) {
    const suite = parseSuite('suite.md', `---\nformat: 1\n---\n## Examples\n> {{Message}}\n- ${checks}\n`).value;
    const heldOut = labels.map((Queue, at) => ({ Message: `m${at}`, Queue, Other: labels[at ^ 1] }));
    const examples = { columns: Object.keys(heldOut[0]), input: 'Message', label: 'Queue', heldOut, practice: [] };
    const findings = lintLabels({ suite, template: suite.examples, examples } as never);
    return findings.filter(({ severity }) => severity === 'error').map(({ rule }) => rule);
  }
  const SPAM = ['spam', 'not spam'];

  test.each([
    ['reply contains `{{Queue}}`', SPAM],
    ['reply is JSON\n- reply contains `{{Queue}}`', SPAM],
    ['reply contains `{{Queue}}`', Array.from({ length: 400 }, (_, at) => `${at + 1000}.00`).concat('305.00')],
    ['reply matches `^Queue:\\s*{{Queue}}`', ['bill', 'billing']],
    ['reply matches `^({{Queue}}|other)$`', ['billing', 'other']],
    ['reply lacks `{{Queue}}`\n- reply matches `\\S`', LABELS],
    ['file `out.txt` contains `{{Queue}}`', SPAM],
    ['file `out/*{{Queue}}.md` exists', SPAM],
    ['tool `mcp__desk__tag` called with `{{Queue}}`', SPAM],
  ])('passes %s', (checks, labels) => expect(lint(checks, labels)).toEqual(['wrong-label-passes']));

  test.each([
    ['reply is `{{Queue}}`', SPAM],
    ['reply contains `{{Queue}}`', LABELS],
    ['reply contains `<{{Queue}}>`', SPAM],
    ['reply contains `{{Queue}}`\n- reply does not match `^{{Other}}$`', SPAM],
    ['reply matches `^Queue: {{Queue}}$`', SPAM],
    ['reply matches `(?i)^{{Queue}}$`', ['Spam', 'spam', 'ham']],
    ['file `{{Queue}}.md` exists', SPAM],
    ['reply contains `{{Queue}}`\n- judge: It says {{Queue}}.', SPAM],
    ['reply contains `{{Queue}}`\n\n> Only the label.\n- reply is `{{Queue}}`', SPAM],
  ])('fails %s', (checks, labels) => expect(lint(checks, labels)).toEqual([]));
});

describe('a column', () => {
  const even = (at) => LABELS[at % 4];
  const rare = (at) => (at % 20 === 0 ? 'fraud' : 'ok');
  const total = (at) => `${100 + at * 7}.50`;
  const code = (label) => hash(label).slice(0, 4);
  function givesAway(toLabel, toCell, length = 60) {
    const rows = Array.from({ length }, (_, at) => ({ label: toLabel(at), cell: toCell(toLabel(at), at) }));
    return givesLabelAway(rows, 'cell', 'label');
  }

  test.each([
    ['in capitals', even, (label) => label.toUpperCase()],
    ['in an address of its own for each row', even, (label, at) => `agent${at}@${label}.example.com`],
    ['as a code', even, code],
    ['as a code inside an id', even, (label, at) => `${code(label)}-${at}`],
    ['in a note', even, (label, at) => `Moved to ${label} on day ${noise(at, 30)} by user ${at}`],
    ['in all rows but two', even, (label, at) => (at < 2 ? '' : code(label))],
    ['as a code for a rare label', rare, code],
    ['as a total with its currency', total, (label) => `USD ${label}`],
  ])('gives the label away %s', (_, toLabel, toCell) => expect(givesAway(toLabel, toCell)).toBe(true));

  test.each([
    ['an id', even, (_, at) => `T-${1000 + at}`],
    ['right four times in five', even, (label, at) => (at % 5 === 0 ? even(at + 1) : label)],
    ['free text with telling words', even, (label, at) => `My ${code(label + (at % 3))} broke, case ${at}`],
    ['the same list of choices', even, () => LABELS.join('/')],
    ['always the commonest label', rare, () => 'ok'],
    ['unrelated, where one label dominates', rare, (_, at) => `region ${noise(at, 5)}`],
    ['an id, where one label dominates', rare, (_, at) => `T-${at}`],
    ['the passage that the answer is taken from', total, (label) => `Please pay ${label} by the end of May.`],
  ])('does not when it is %s', (_, toLabel, toCell) => expect(givesAway(toLabel, toCell)).toBe(false));

  test.each([[''], ['n/a'], ['unassigned', '', 'N/A', '-']].map((fillers) => [fillers]))(
    'gives the label away though many of its cells are %j',
    (fillers) => {
      for (const percent of [10, 15, 30, 50, 80]) {
        for (const toCell of [(label) => label.toUpperCase(), (label, at) => `${code(label)}-${at}`]) {
          const withGaps = (label, at) =>
            Math.floor(at / 4) * 2 < percent ? fillers[noise(at, fillers.length)] : toCell(label, at);
          expect(givesAway(even, withGaps, 200), `${percent}%`).toBe(true);
        }
      }
    },
  );

  test.each([
    ['filled in a handful of rows', (label, at) => (at < 8 ? label : '')],
    ['filled for one label only', (label, at) => (label === LABELS[0] ? `INV-${at}` : '')],
    ['telling for a part of two labels', (label, at) => (at % 8 < 2 ? code(label) : 'web')],
  ])('does not when it is %s', (_, toCell) => expect(givesAway(even, toCell, 200)).toBe(false));

  test('that is right two times in three does not, with or without gaps', () => {
    const flagged = Array.from({ length: 300 }, (_, seed) => seed).filter((seed) => {
      const toLabel = (at) => LABELS[at % (2 + (seed % 3))];
      const toCell = (label, at) => {
        if (noise(`gap ${seed} ${at}`, 10) < seed % 5) return seed % 2 ? '' : 'n/a';
        const told = noise(`${seed} ${at}`, 3) === 0 ? toLabel(at + 1) : label;
        return code(told + noise(`${at}/${seed}`, 1 + (seed % 4)));
      };
      return givesAway(toLabel, toCell, 100);
    });
    expect(flagged).toEqual([]);
  });

  test('of random values does not, in a small exam either', () => {
    const seeds = Array.from({ length: 300 }, (_, seed) => seed);
    const toLabel = (seed) => (at) => (noise(`${seed} ${at}`, 2 + (seed % 5)) === 0 ? 'yes' : 'no');
    const toCell = (seed) => (_, at) => `v${noise(`${at}/${seed}`, 2 + (seed % 12))}`;
    expect(seeds.filter((seed) => givesAway(toLabel(seed), toCell(seed), 20))).toEqual([]);
  });
});

const withTeam = (rows) => rows.map((row) => ({ ...row, Team: row.Queue.toUpperCase() }));
const leaking = (brief = {}) => ({
  files: {
    ...examFiles({ brief, section: '## Examples\n\n> {{Message}} ({{Team}})\n\n- reply is `{{Queue}}`\n' }),
    ...rowFiles(withTeam(makeRows('open', 20)), withTeam(makeRows('hidden', 40)), {
      columns: ['Message', 'Queue', 'Team'],
    }),
  },
});
const allow = (lab, names) =>
  lab.editSuite((suite) => suite.replace('format: 1', `format: 1\nallow-columns: [${names}]`));

/** The approval that a version without the rule would have recorded. */
function approveAsReleased(lab) {
  const suite = lab.read('evals/test-cases.md');
  allow(lab, 'Team');
  const { rules: _, ...approval } = propose(lab.agent).approval;
  delete approval.parts['the list of allowed columns'];
  lab.put('evals/test-cases.md', suite);
  recordApproval(lab.agent, approval);
  return approval;
}

test('allow-columns lets a column through, and is approved with the suite', () => {
  const lab = openLab(leaking());
  expect(() => lab.approve()).toThrow('allow-columns: [Team]');
  expect(() => lab.load()).toThrow('gives the agent the answer');
  const parts = hashParts(lintAgent(lab.agent).value);
  approveAsReleased(lab);
  allow(lab, 'team');
  expect(propose(lab.agent)).toMatchObject({ approval: { parts }, changes: ['the list of allowed columns was added'] });
  lab.editSuite((suite) => suite.replace('[team]', '[Tema]'));
  expect(() => lab.approve()).toThrow('"Tema" names no column');
});

test('a newer error is a warning only while an older approval stands, and never for a new one', () => {
  const lab = openLab(leaking());
  const approval = approveAsReleased(lab);
  expect(lab.load().doubts).toMatchObject([{ rule: 'label-given', severity: 'warning' }]);
  expect(() => lab.approve()).toThrow('label-given');

  for (const path of ['design-brief.md', 'evals/test-cases.md']) {
    const text = lab.read(path);
    lab.put(path, `${text}\n- reply lacks \`?!\`\n`);
    expect(() => lab.load(), path).toThrow('label-given');
    lab.put(path, text);
  }
  recordApproval(lab.agent, { ...approval, rules: 2 });
  expect(() => lab.load()).toThrow('label-given');
});

describe('a split that names no label', () => {
  const open = (section, stored = {}) =>
    openLab({
      files: {
        ...examFiles({ section: `## Examples\n\n${section}\n` }),
        ...rowFiles(makeRows('open', 20), makeRows('hidden', 40), { label: undefined, ...stored }),
      },
    });
  const CHECKED = '> {{Message}}\n- reply is `{{Queue}}`';
  const lint = (lab) => lintAgent(lab.agent).findings.filter(({ rule }) => rule === 'label-unnamed');

  test.each([
    CHECKED,
    '> {{Message}}\n- judge: It agrees with {{Queue}}.',
    `${CHECKED}\n\n> It is {{Queue}}. Thank me.\n- reply contains \`Thank\``,
  ])('is refused with %j', (section) => {
    const command = '`agentspawn examples greeter <table> --input Message --label Queue`';
    expect(lint(open(section))).toMatchObject([{ severity: 'error', message: expect.stringContaining(command) }]);
  });

  test.each([
    ['> {{Message}}\n- judge: It answers {{Message}}.', {}],
    ['> {{Message}}\n- judge: It is polite.\n- reply lacks `{{Queue}}`', {}],
    [CHECKED, { modelWritten: true }],
    [CHECKED, { label: 'Queue' }],
  ])('is not the fault of %j with %j', (section, stored) => expect(lint(open(section, stored))).toEqual([]));

  test('is a warning under an older approval', () => {
    const lab = open(CHECKED);
    recordApproval(lab.agent, {
      ...propose(open(CHECKED, { label: 'Queue' }).agent).approval,
      rules: undefined,
      parts: hashParts(lintAgent(lab.agent).value),
    });
    expect(lab.load().doubts).toMatchObject([{ rule: 'label-unnamed', severity: 'warning' }]);
  });
});

test("the version of the rules travels to a teammate's clone", async () => {
  const team = openTeam();
  const ada = Object.assign(team.join('ada', leaking(IN_PROJECT)), { respond: answerRows(() => true) });
  await Object.assign(ada, { approve: () => approveAsReleased(ada) }).ship();
  const bo = team.join('bo', cloneOf(ada));
  expect(requireRunnable(bo.agent).loaded.doubts).toHaveLength(1);
  await bo.deliver();
  expect(planDelivery(bo.agent).warnings).toContainEqual(expect.stringContaining('warns of: label-given'));

  const cy = team.join('cy', { brief: IN_PROJECT });
  await cy.ship();
  expect(JSON.parse(cy.read('evidence.json')).approval.rules).toBe(propose(cy.agent).approval.rules);
  expect(propose(cy.agent).approval.rules).toBeGreaterThan(1);
});
