import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BROWSER, launchBrowser } from '../support/browser.ts';
import { write } from '../support/conversation.ts';
import { putGreeter } from '../support/greeter.ts';
import { grade, play } from '../support/model.ts';
import { openSandbox } from '../support/sandbox.ts';

const HOSTILE =
  '</pre></script><script>document.title="taken"</script><img src="x.png" onerror="document.title=1">\u001b[2J';

// CI installs a browser. Elsewhere these tests need one on the PATH, or in CHROMIUM.
describe.skipIf(!BROWSER && !process.env.CI)('the report, in Chromium', () => {
  let box;
  let browser;
  let result;

  async function open(options = {}) {
    const page = await browser.newPage(options);
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(result.json.report).href);
    return { page, requests };
  }

  beforeAll(async () => {
    [box, browser] = await Promise.all([openSandbox(), launchBrowser()]);
    const more =
      '## Case saves\n\n- kind: edge\n\n```text file=card.txt\nOld line\n```\n\n> Save a card.\n\n- judge: It is <b>kind</b> & "short".\n';
    putGreeter(box, { brief: { tools: ['Read', 'Write', 'Grep'], summary: HOSTILE }, suite: { more } });
    const scripts = {
      'Save a card.': [{ tool: 'Read', input: { file_path: 'card.txt' } }, write('card.txt', `${HOSTILE}\n`), HOSTILE],
    };
    box.model.respond = (request) => {
      if (!request.schema) return play(scripts, request);
      return request.raw.includes('Save a card.')
        ? grade(request, { pass: false, quote: 'words nobody said' })
        : grade(request, { quote: 'ok' });
    };
    result = await box.agentspawn('validate greeter --json --junit out/junit.xml');
  });
  afterAll(() => Promise.all([box?.close(), browser?.close()]));

  test('it opens with the verdict, and has its parts in order', async () => {
    const { page } = await open();
    expect(await page.innerText('h1')).toBe('greeter no-ship');
    expect(await page.innerText('#verdict')).toContain('Case saves failed');
    const parts = await page.$$eval('main > *', (nodes) => nodes.map((node) => node.id));
    expect(parts).toEqual([
      'verdict',
      'failure-modes',
      'grid',
      'scores',
      'baseline',
      'transcripts',
      'cost',
      'unused-tools',
      'repeat',
    ]);
    expect(await page.locator('#grid .cell').allInnerTexts()).toEqual(['✓', '✓', '✓', '✓', '✓', '✕']);
    expect(await page.locator('#scores svg, #baseline svg').count()).toBe(3 + 5);
    expect(await page.innerText('#unused-tools p')).toMatch(/^Grep\./);
    expect(await page.innerText('#repeat pre')).toBe('agentspawn validate greeter --junit out/junit.xml');
  });

  test('the failure comes first, with its calls, its diff and the doubtful quote; a cell opens its transcript', async () => {
    const { page } = await open();
    const first = page.locator('.trial').first();
    for (const part of [
      'failed saves',
      'Write',
      'Changed card.txt',
      '-Old line',
      'words nobody said not in the transcript',
    ]) {
      expect(await first.innerText()).toContain(part);
    }
    expect(await page.getByText('Greet number two.').first().isVisible()).toBe(false);
    await page.locator('#grid .cell').nth(1).click();
    await page.getByText('Greet number two.').first().waitFor({ state: 'visible' });
  });

  test('answers stay text, and nothing is fetched', async () => {
    const { page, requests } = await open();
    expect(await page.locator('script, img').count()).toBe(0);
    expect(await page.title()).toBe('greeter: no-ship');
    expect(await page.innerText('.trial')).toContain('</script><script>document.title="taken"');
    expect(requests).toHaveLength(1);
  });

  test('it follows the light or dark setting, and fits a phone', async () => {
    const background = async (colorScheme) =>
      (await open({ colorScheme })).page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect([await background('light'), await background('dark')]).toEqual(['rgb(255, 255, 255)', 'rgb(17, 20, 24)']);
    const { page } = await open({ viewport: { width: 390, height: 800 } });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
  });

  test('the JUnit file is well-formed XML with the same results, and replaces no other file', async () => {
    const { page } = await open();
    const failed = await page.evaluate((text) => {
      const xml = new DOMParser().parseFromString(text, 'application/xml');
      return [...xml.querySelectorAll('parsererror, failure')].map((node) => [
        node.parentElement.getAttribute('name'),
        node.textContent,
      ]);
    }, box.read('out/junit.xml'));
    expect(failed).toEqual([
      ['saves', 'judge: It is <b>kind</b> & "short".'],
      ['the verdict', expect.stringContaining('Case saves failed')],
    ]);
    expect(result.code).toBe(1);

    box.put('mine.xml', 'Mine.');
    expect((await box.agentspawn('validate greeter --junit mine.xml')).code).toBe(2);
    expect(box.read('mine.xml')).toBe('Mine.');
  });
});
