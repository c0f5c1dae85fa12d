import axe from 'axe-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { BROWSER, launchBrowser } from '../support/browser.ts';
import { PNG } from '../support/documents.ts';
import { entryOf, listMarks, queueOf, serve } from '../support/review-page.ts';

const three = (more?) => queueOf([entryOf(1), entryOf(2), entryOf(3)], more);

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
    const queue = three({ sample: 2, correct });
    const server = await open(queue);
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
    const diffs = [{ path: hostile, change: 'changed', diff: '@@ -1 +1 @@\n-old\n+new' }];
    const turns = [{ prompt: hostile, reply, diffs }];
    const content = { task: hostile, turns, file: { name: 'scan.png' }, brokenGates: [hostile] };
    const more = { readFile: () => PNG, judge: { passed: true, reason: hostile } };
    const made = [];
    const makeCase = async (id) => made.push(id) && 'late-refund';
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));
    await open({ ...queueOf([entryOf(1, content, more)], { kind: 'real' }), makeCase });
    expect(await page.innerText('#content > :first-child')).toMatch(/^It broke a rule/);
    expect(await page.$$eval('#content :is(img, a)', (all) => all.map((one) => one.naturalWidth > 0))).toEqual([true]);
    expect(await page.innerText('.diff .good')).toContain('+new');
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
    await sees('#last', 'the test case late-refund');
    expect(await audit()).toEqual([]);
    await page.keyboard.press('c');
    await press('ArrowLeft', 'Reply 1');
    expect(await audit()).toEqual([]);
    await page.setViewportSize({ width: 390, height: 520 });
    await sees('#below', 'More below');
    await page.keyboard.press('End');
    await page.locator('#below').waitFor({ state: 'hidden' });
    expect(made).toEqual(['r1']);
    expect(requests.filter((url) => !/^data:|\d\/(page\.\w+|api\/\w+)?$/.test(url))).toEqual([]);
  });
});
