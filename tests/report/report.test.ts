import { readFileSync, rmSync } from 'node:fs';
import axe from 'axe-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { MOST_TRIED } from '../../scripts/dataset/sample.ts';
import { summariseValidation } from '../../scripts/evals/validation/summary.ts';
import { renderJunit } from '../../scripts/report/junit.ts';
import * as views from '../../scripts/report/page.ts';
import { refuseForeignJunit, writeReports } from '../../scripts/report/write.ts';
import { BROWSER, launchBrowser } from '../support/browser.ts';
import { createPages } from '../support/pages.ts';
import { openLab } from '../support/scratch.ts';

const PAGES = createPages(views);

test('the terminal says what was expected and what came, while the JSON names the check', async () => {
  const { text, reasons } = await PAGES.failures(openLab);
  expect(text).toContain(
    '- Case dated failed: Expected a reply that fits the required pattern. The reply was "ok". Expected a reply that contains "Breaking:". The reply was "ok".\n',
  );
  expect(reasons).toContain('Case dated failed: reply matches `^\\d{4}-\\d\\d$`; reply contains `Breaking:`');
});

test('the version that shipped is read, and never run', async () => {
  const { lab, text } = await PAGES.scores(openLab);
  expect(new Set(lab.calls)).toEqual(new Set(['agent', 'judge']));
  expect(text).toContain('Suite: 5 of 5 cases passed their checks, and 2 scored below the bar');
  lab.addToSuite('## Case six\n\n> Greet six.\n\n- reply contains `ok`');
  await lab.validate({ fresh: true });
  expect(lab.calls).not.toContain('shipped');
});

test('a transcript is written again when it is missing, or its checks have changed', async () => {
  const lab = openLab();
  const write = async () => {
    const { run, cases } = await lab.validate();
    await writeReports(run, summariseValidation(run), lab.request({ command: '' }));
    return cases[0].trials[0].transcript;
  };
  rmSync(await write());
  expect(readFileSync(await write(), 'utf8')).toContain('passed, turn 1: reply contains `ok`');
  lab.editSuite((suite) => suite.replace('reply contains `ok`', 'reply contains `fine`'));
  expect(readFileSync(await write(), 'utf8')).toContain('failed, turn 1: reply contains `fine`');
});

test.for([
  { tier: 1, isLow: false },
  { tier: 3, isLow: true },
])('at Tier $tier, whether a correctness of 3 is a low score is $isLow', async ({ tier, isLow }) => {
  const lab = Object.assign(openLab({ brief: { tier } }), { judge: () => ({ score: 3 }) });
  for (const kind of ['representative', 'edge', 'adversarial'])
    for (let number = 0; number < 10; number++)
      lab.addToSuite(
        `## Case ${kind}-${number}\n\n- kind: ${kind}\n\n> Greet ${kind} ${number}.\n\n- reply contains \`ok\``,
      );
  const { run } = await lab.validate();
  expect(views.renderPage(run, '').includes('#1 low score')).toBe(isLow);
});

test('three variants on the most rows that are compared make a small page, with a transcript for every miss', async () => {
  const { html } = await PAGES.compare(openLab, MOST_TRIED);
  expect(html.length).toBeLessThan(300_000);
  expect(html.match(/<details class="trial "/g)).toHaveLength(100 + 21);
});

test("--junit replaces no file of the user's", () => {
  const lab = openLab();
  expect(() => refuseForeignJunit(`${lab.agent.dir}/agent.md`)).toThrow('agentspawn did not write it');
});

// CI installs a browser. Elsewhere these tests need one on the PATH, or in CHROMIUM.
describe.skipIf(!BROWSER && !process.env.CI)('in Chromium', () => {
  let browser;
  let page;
  beforeAll(async () => {
    browser = await launchBrowser();
    page = await browser.newPage();
  });
  afterAll(() => browser?.close());

  /** Each report gets a new document in the same tab, since a new tab starts several processes. */
  async function open(name) {
    const [result] = await Promise.all([PAGES[name](openLab), page.goto('about:blank')]);
    await page.emulateMedia({ colorScheme: 'light' });
    await page.setViewportSize({ width: 1280, height: 720 });
    onTestFinished(() => void page.removeAllListeners('request'));
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));
    await page.setContent(result.html);
    return { ...result, page, requests, read: (selector) => page.locator(selector).allInnerTexts() };
  }

  test.for(Object.keys(PAGES))(
    '%s is accessible in light and dark, fits a phone, and has no dead link',
    async (name) => {
      const { page, requests } = await open(name);
      await page.evaluate(axe.source);
      await page.$$eval('details', (all) => all.slice(0, 8).map((one) => one.setAttribute('open', '')));
      const audit = (options) =>
        page.evaluate(async (own) => {
          const { violations } = await window.axe.run({ resultTypes: ['violations'], ...own });
          return [
            getComputedStyle(document.body).backgroundColor,
            ...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
          ];
        }, options);
      expect(await audit({})).toEqual(['rgb(255, 255, 255)']);
      await page.emulateMedia({ colorScheme: 'dark' });
      await page.setViewportSize({ width: 390, height: 800 });
      expect(await audit({ runOnly: ['color-contrast'] })).toEqual(['rgb(17, 20, 24)']);
      const faults = await page.$$eval('body *', (all) =>
        all
          .filter(
            (node) =>
              node.getBoundingClientRect().right > 390 ||
              (node.hash && !document.querySelector(node.hash)) ||
              node.matches('script, img'),
          )
          .map((node) => node.outerHTML),
      );
      expect([faults, requests]).toEqual([[], []]);
      expect(await page.innerText('body')).not.toMatch(/`|\{\{/);
      const heights = await page.$$eval('a', (all) => all.map((link) => link.getBoundingClientRect().height));
      expect(heights.filter((height) => height > 0 && height < 44)).toEqual([]);
    },
  );

  test('an exam leads, with its charts, and none of its rows', async () => {
    const { read, html } = await open('exam');
    expect(await read('nav a')).toEqual([
      'Can I ship it?',
      'How often is it right?',
      'What does it confuse?',
      'How did each case go?',
      'What does it cost?',
      'Transcripts',
      'How was it run?',
    ]);
    expect(await read('header .lead')).toEqual([
      'Ready to deliver: it passed its tests.',
      'Right on about 92 in 100 new tasks (very likely 85 to 95), which meets your goal of 85. A short prompt gets 71, so the agent is clearly better.',
    ]);
    expect(await read('#accuracy p')).toEqual([expect.stringContaining('right on 110 of 120 unseen rows')]);
    expect((await read('#confusion tbody tr'))[0]).toMatch(/billing\s+23 of 30\s+shipping ×7/);
    expect(await read('#cost tbody th')).toEqual([
      'The agent',
      'The baseline',
      'The exam',
      'All the evidence, whenever it ran',
    ]);
    expect(html).not.toMatch(/hidden\d/);
  });

  test('a failure is in plain words, leaves no failure mode green that broke a gate, and leads to its transcript', async () => {
    const { page, read } = await open('failures');
    expect(await page.title()).toBe('greeter: no-ship');
    expect((await read('#verdict li'))[0]).toBe(
      'Case one failed: Expected the agent never to say "Darn" (gate polite). The agent said it. #1 failed',
    );
    expect(await read('header .lead')).toEqual(['Do not deliver it yet: it failed 3 of 7 test cases.']);
    expect(await read('#failure-modes span.badge')).toEqual(Array(3).fill('broke a gate'));
    expect((await read('#failure-modes a'))[0]).toBe('#1 failed');
    expect((await read('#baseline tbody tr'))[1]).toMatch(
      /two\s+win.*checks 1 of 1, score 5.0.*checks 0 of 1, score 5.0/s,
    );
    expect(await page.innerText('#trial-2')).toMatch(
      /Write.*Changed card\.txt.*-Old line.*<script>.*words nobody said not in the transcript/s,
    );
    expect(await read('#unused-tools p')).toEqual([expect.stringMatching(/^Grep\./)]);
    expect(await read('#repeat pre')).toEqual(['agentspawn validate greeter', 'node bin/agentspawn validate greeter']);
  });

  test('the keyboard filters for failures, opens a transcript, and returns to its place', async () => {
    const { page } = await open('failures');
    await page.locator('#cases a').nth(1).press('Enter');
    await page.getByText('Greet number two.').last().waitFor({ state: 'visible' });
    expect(await page.locator('.back:visible').count()).toBe(1);
    await page.locator('.back:focus').waitFor();
    await page.keyboard.press('Enter');
    await page.locator('#cases tbody tr:nth-child(2) a:focus').waitFor();
    await page.locator('#cases a').first().press('Enter');
    await page.locator('#only-failures').press('Space');
    expect(await page.locator('#cases tbody th:visible').allInnerTexts()).toEqual(['one', 'saves', 'dated']);
  });

  test('low scores are not green, and stand beside what shipped', async () => {
    const { read } = await open('scores');
    expect((await read('#cases a')).join()).toBe('#1 low score,#2 low score,#3 passed,#4 passed,#5 passed');
    expect(await read('#changes .diff .good')).toEqual(['+Be terse.\n']);
    expect(await read('.pair:first-of-type pre')).toEqual(['ok, and a warm welcome to you!', 'ok.']);
    expect(await read('#cost tbody th')).toEqual(['The agent', 'The judge', 'All the evidence, whenever it ran']);
  });

  test('a run that failed gives its cause and its endpoint, and no rate', async () => {
    const [text] = await (await open('stopped')).read('body');
    expect(text).toMatch(/The login was refused.*no case has a result.*Endpoint: custom/s);
    expect(text).not.toMatch(/0 of 0|%/);
  });

  test('a comparison shows the diff and both replies', async () => {
    const { read } = await open('compare');
    expect(await read('header .lead')).toEqual([expect.stringMatching(/^Keep current/)]);
    expect(await read('figure .key li')).toEqual(['● 1 current', '○ 2 model:haiku', '○ 3 without:policy']);
    expect(await read('#variants tbody th')).toEqual(['1. current', '2. model:haiku', '3. without:policy']);
    expect(await read('#variants tbody .badge')).toEqual(['unclear', 'better']);
    expect(await read('#variant-3 .diff .good')).toContain('+Mind the billing rule.\n');
    expect(await read('#variant-3 .pair:first-of-type pre')).toEqual(['shipping', 'billing']);
  });

  test('a tuning names its models, shows a rejected edit, and says that nothing is written', async () => {
    const { page, read } = await open('tune');
    expect(await page.innerText('header')).toMatch(/Better wording was found.*Nothing is written without --apply/s);
    expect((await read('#rounds > p'))[0]).toMatch(/^The agent ran on [\w-]+, and the proposer of the edits was opus/);
    await page.locator('#rounds summary').first().click();
    expect((await read('#rounds tbody tr'))[0]).toMatch(/rejected.*\+Be nice\./s);
  });

  test('the JUnit file is well-formed XML with the same results', async () => {
    const { page, run } = await open('failures');
    const failed = await page.evaluate((text) => {
      const xml = new DOMParser().parseFromString(text, 'application/xml');
      return [...xml.querySelectorAll('parsererror, failure')].map((node) => [
        node.parentElement.getAttribute('name'),
        node.textContent,
      ]);
    }, renderJunit(run));
    expect(Object.fromEntries(failed)).toEqual({
      one: 'gate polite: reply lacks `Darn`',
      saves: 'judge: It is <b>kind</b> & "short".',
      dated: expect.stringContaining('reply matches'),
      'the verdict': expect.stringContaining('Case saves failed'),
    });
  });
});
