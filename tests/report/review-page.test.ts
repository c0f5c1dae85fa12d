import { join } from 'node:path';
import axe from 'axe-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { renderReviewItem } from '../../scripts/report/review/reply.ts';
import { toInputCell, toReplyCell } from '../../scripts/review/cells.ts';
import { openRealReview } from '../../scripts/review/real.ts';
import { openSuiteQueue } from '../../scripts/review/suite.ts';
import { BROWSER, launchBrowser } from '../support/browser.ts';
import { write } from '../support/conversation.ts';
import { PNG } from '../support/documents.ts';
import { PROMPT, UNSCORED } from '../support/greeter.ts';
import { claudeRows, putClaudeSubagent, systemPrompt } from '../support/records.ts';
import { openReviewLab } from '../support/review.ts';
import { entryOf, listMarks, queueOf, serve } from '../support/review-page.ts';
import { openLab } from '../support/scratch.ts';

const three = () => queueOf([entryOf(1), entryOf(2), entryOf(3)]);

// CI installs a browser. Elsewhere these tests need one on the PATH, or in CHROMIUM.
describe.skipIf(!BROWSER && !process.env.CI)('the review page in Chromium', () => {
  let browser;
  let context;
  let page;
  beforeAll(async () => {
    browser = await launchBrowser();
    context = await browser.newContext();
    page = await context.newPage();
    page.on('dialog', (dialog) => dialog.accept());
  });
  afterAll(() => browser?.close());

  const sees = (selector, text, tab = page) => tab.locator(selector, { hasText: text }).waitFor();
  const press = async (key, heading) => {
    await page.keyboard.press(key);
    await sees('h2:visible', heading);
  };
  async function open(queue) {
    const server = await serve(queue);
    await page.goto(server.launchUrl);
    await sees('#heading', 'Reply 1');
    return server;
  }

  test('the keyboard alone marks, notes, skips, undoes and finishes, with the rate only for the whole sample', async () => {
    const correct = () => ({ marks: 2, agreed: 1, tooLenient: 1, tooHarsh: 0, rate: 0.5, low: 0.1, high: 0.9 });
    const first = entryOf(1, { file: { name: 'scan.png' } }, { readFile: () => PNG });
    const queue = queueOf([first, entryOf(2), entryOf(3)], { sample: 2, correct });
    const server = await open(queue);
    await page.waitForFunction(() => document.querySelector<HTMLImageElement>('#content img').naturalWidth > 0);
    expect(page.url()).not.toContain('#');
    expect(await page.content()).not.toContain('judge');
    await page.keyboard.type('ngood bus, sung');
    await page.keyboard.press('Escape');
    await page.keyboard.press('Control+g');
    await press('b', 'Reply 2');
    expect(await listMarks(queue)).toEqual(['r1 bad: good bus, sung']);
    expect(await page.innerText('#spoken')).toMatch(/reply 1 bad The judge called it good.*1 of 2 marked, 1 to go/);
    expect(await page.evaluate(() => document.activeElement.id)).toBe('heading');

    await press('u', 'Reply 1');
    expect(await listMarks(queue)).toEqual([]);
    expect(await page.inputValue('#note')).toBe('good bus, sung');
    await press('s', 'Reply 2');
    // Held down, the key marks one reply.
    await page.keyboard.down('g');
    await sees('#ending', '1 reply still to mark');
    await page.getByRole('button', { name: 'Mark the rest' }).press('Enter');
    await sees('h2:visible', 'Reply 1');
    await page.keyboard.down('g');
    await page.keyboard.up('g');
    await press('b', 'Right on about 50 in 100');
    expect(await listMarks(queue)).toEqual(['r1 bad: good bus, sung', 'r2 good']);

    await press('ArrowLeft', 'Reply 2');
    await page.keyboard.type('nKind.');
    await page.keyboard.press('Escape');
    await press('ArrowRight', 'Right on about');
    await page.getByRole('button', { name: 'Finish', exact: true }).press('Enter');
    await sees('#closed', 'You can close this tab');
    expect(await server.ended).toBe('finished');
    expect(await listMarks(queue)).toEqual(['r1 bad: good bus, sung', 'r2 good: Kind.']);
  });

  test("the exam's queue names a simulated user's messages, and ends in the corrected rate", async () => {
    const section = '## Examples\n\n> I need help.\n\n- user: {{Message}}\n- turns: 2\n- judge: It names {{Queue}}.\n';
    const lab = openReviewLab({ heldOut: 20, practice: 1, section });
    lab.user = ({ persona, conversation }) => (conversation.length === 1 ? persona : undefined);
    await lab.validate();
    const queue = await lab.queue();
    await queue.markAll((await queue.list()).slice(1).map(({ id }) => ({ id, mark: 'good' })));
    await open(queue);
    expect(await page.locator('.asked .label').allTextContents()).toEqual([
      expect.stringContaining('A model played the user'),
      'The agent was asked',
      'Then a model, playing the user',
    ]);
    const [first] = await queue.list();
    expect(toInputCell(first)).toContain('The simulated user was told: Parcel');
    expect(toReplyCell(first)).toContain('Simulated user: Parcel');
    await press('b', 'Right on about 95 in 100');
    expect(await page.innerText('#ending')).toContain('The judge agreed with 19 of 20 marks');
  });

  test('a conversation that ran out of turns says so, and a whole one does not', async () => {
    const section = '## Examples\n\n> I need help.\n\n- user: {{Message}}\n- turns: 2\n- judge: It names {{Queue}}.\n';
    const lab = openReviewLab({ heldOut: 20, practice: 1, section });
    lab.user = ({ persona, conversation }) =>
      conversation.length === 1 || persona.includes('billing') ? persona : undefined;
    await lab.validate();
    const items = await (await lab.queue()).list();
    const told = items.filter((item) => renderReviewItem(item).text.includes('was cut short'));
    expect(told.map(({ persona }) => persona)).toEqual(Array(5).fill(expect.stringContaining('billing')));
  });

  test('C on a bad real run without a note goes back to that run, and asks for the note there', async () => {
    const queue = three();
    const made = [];
    queue.makeCase = async (id) => `case-${made.push(id)}`;
    await open(queue);
    expect(await page.innerText('#note-label')).toContain('To make it a case');
    await press('b', 'Reply 2');
    await press('c', 'Reply 1');
    await sees('[role=alert]', 'A case needs a note');
    await page.keyboard.type('Too curt.');
    await page.click('#retry');
    await sees('#last', 'the test case case-1');
    expect(made).toEqual(['r1']);
    expect(await listMarks(queue)).toEqual(['r1 bad: Too curt.']);
  });

  test("in the suite's queue, a slip can be undone, and a reason overrules the judge", async () => {
    const lab = openLab({ suite: { ...UNSCORED, more: '## Case six\n\n> Greet six.\n\n- judge: It is warm.\n' } });
    lab.judge = () => ({ pass: false });
    expect((await lab.validate()).verdict).toBe('no-ship');
    await open(await openSuiteQueue(lab.load(), { backend: 'claude' }, lab.dependencies()));
    expect(await page.innerText('#content > :first-child')).toMatch(/^The statement.*It is warm/s);
    await press('b', 'All marked');
    await press('u', 'Reply 1');
    await press('g', 'All marked');
    expect(await page.innerText('#last')).toContain('give your reason in the note');
    await press('u', 'Reply 1');
    await page.fill('#note', 'Short is warm enough.');
    await page.click('#good');
    await sees('h2:visible', 'All marked');
    expect((await lab.validate()).verdict).toBe('ship');
  });

  test('a mark that is not saved stays on the screen, also when the command has stopped', async () => {
    const queue = three();
    let isFull = true;
    const mark = (...args) => (isFull ? Promise.reject(new Error('the disk is full')) : queue.mark(...args));
    const server = await open({ ...queue, mark });
    await page.fill('#note', 'Too curt.');
    await page.click('#bad');
    await sees('[role=alert]', /Not saved.*the disk is full/);
    isFull = false;
    // Mending the note must not take away the error, or its button.
    await page.fill('#note', 'Too curt. ');
    await page.click('#retry');
    await sees('#heading', 'Reply 2');
    expect(await page.isVisible('#problem')).toBe(false);

    server.close();
    await sees('[role=alert]', /^The review command has stopped/);
    await page.fill('#note', 'Lovely.');
    await page.click('#good');
    await sees('[role=alert]', /^Not saved. The review command has stopped/);
    expect(await page.inputValue('#note')).toBe('Lovely.');
    const next = await serve(queue);
    await page.goto(next.launchUrl);
    await sees('#heading', 'Reply 2');
    expect(await listMarks(queue)).toEqual(['r1 bad: Too curt.']);
  });

  test("a second tab cannot wipe out the first one's mark or note", async () => {
    const queue = three();
    await open(queue);
    const other = await context.newPage();
    onTestFinished(() => other.close());
    await other.goto(page.url());
    await other.fill('#note', 'Wrong date.');
    await other.click('#bad');
    await sees('#heading', 'Reply 2', other);

    await page.fill('#note', 'Polite.');
    await page.click('#good');
    await sees('[role=alert]', 'another tab');
    expect(await listMarks(queue)).toEqual(['r1 bad: Wrong date.']);
    await page.click('#good');
    await sees('#heading', 'Reply 2');
    expect(await listMarks(queue)).toEqual(['r1 good: Wrong date.\nPolite.']);
  });

  test('real use leads with a broken gate, stays text, is accessible on a phone, and makes a case by one key', async () => {
    const hostile = `<img src="/x" onerror="document.title=1"> ![a](/y.png) [b](javascript:void(0)) ${'x'.repeat(90)}`;
    const reply = `# Refund\n\n| Item | Price |\n|-|-:|\n| Lamp | 20 |\n\n${hostile}`;
    const lab = openLab({ suite: { ...UNSCORED, more: '## Gate polite\n\n- reply lacks `<img`\n' } });
    for (const name of ['CODEX_HOME', 'GEMINI_CLI_HOME']) vi.stubEnv(name, undefined);
    lab.approve();
    await lab.validate();
    await deliver(planDelivery(lab.agent));
    const turn = { prompt: hostile, loaded: [systemPrompt(PROMPT)], calls: [write('<img src=x>.txt')], reply };
    const rows = claudeRows(join(lab.root, 'shop'), [turn]);
    putClaudeSubagent(join(lab.root, 'home/.claude'), rows, { agentType: 'greeter' });
    const { queue } = await openRealReview(lab.load(), {}, lab.dependencies());
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));
    await open(queue);
    expect(await page.innerText('#content > :first-child')).toMatch(/^It broke a rule/);
    expect(await page.locator('#content :is(img, a)').count()).toBe(0);
    expect(await page.innerText('.diff .good')).toContain('+Some text.');
    await page.keyboard.press('t');
    expect(await page.innerText('.answered')).toContain('# Refund');
    await page.keyboard.press('t');
    expect(await page.innerText('.rendered h4')).toBe('Refund');

    await page.evaluate(axe.source);
    const audit = () =>
      page.evaluate(async () => {
        const { violations } = await window.axe.run({ resultTypes: ['violations'], preload: false });
        const isWide = document.documentElement.scrollWidth > innerWidth;
        return [...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), ...(isWide ? ['too wide'] : [])];
      });
    expect(await audit()).toEqual([]);
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.setViewportSize({ width: 390, height: 800 });
    await page.keyboard.press('c');
    await press('b', 'All marked');
    await page.keyboard.press('c');
    await sees('#last', 'the test case real-');
    expect(await audit()).toEqual([]);
    await page.keyboard.press('c');
    await press('ArrowLeft', 'Reply 1');
    expect(await audit()).toEqual([]);
    await page.setViewportSize({ width: 390, height: 520 });
    await sees('#below', 'More below');
    await page.keyboard.press('End');
    await page.locator('#below').waitFor({ state: 'hidden' });
    expect(lab.load().suite.cases.slice(5)).toMatchObject([{ kind: 'regression', turns: [{ prompt: hostile }] }]);
    expect(requests.filter((url) => !/^data:|\d\/(page\.\w+|api\/\w+)?$/.test(url))).toEqual([]);
  });
});
