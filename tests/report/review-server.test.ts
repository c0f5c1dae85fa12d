import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { renderEnding } from '../../scripts/report/review/ending.ts';
import { renderReplyMarkdown } from '../../scripts/report/review/markdown.ts';
import { renderReviewItem } from '../../scripts/report/review/reply.ts';
import { pdfOf } from '../support/documents.ts';
import { holds } from '../support/property.ts';
import { entryOf, listMarks, queueOf, serve } from '../support/review-page.ts';

const GOOD = { id: 'r1', from: { note: '' }, to: { mark: 'good', note: '' } };

async function openServer(waits?) {
  const queue = queueOf([entryOf(1), entryOf(2)]);
  const server = await serve(queue, waits);
  const { origin, hash, port } = new URL(server.lastingUrl);
  const start = (path, body, headers = {}) =>
    new Promise((resolve, reject) => {
      const all = Object.entries({ origin, authorization: `Bearer ${hash.slice(1)}`, ...headers });
      const options = { method: body ? 'POST' : 'GET', headers: Object.fromEntries(all.filter(([, value]) => value)) };
      request(`${origin}${path}`, { ...options, agent: false }, resolve)
        .on('error', reject)
        .end(typeof body === 'object' ? JSON.stringify(body) : body);
    });
  const ask = async (...args) => {
    const response = await start(...args);
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
  return { queue, server, port, start, ask };
}

test('it answers only its own page, with the token, and a refused request marks nothing', async () => {
  const { queue, server, port, ask } = await openServer();
  expect(server.launchUrl).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#[\w-]{32}$/);
  for (const headers of [
    { authorization: '' },
    { authorization: `Bearer ${'x'.repeat(32)}` },
    { authorization: `Bearer ${'é'.repeat(32)}` },
    { authorization: `Bearer ${new URL(server.launchUrl).hash.slice(1)}` },
    { host: `shop.example:${port}`, origin: `http://shop.example:${port}` },
    { origin: 'http://shop.example' },
    { origin: 'null' },
    { origin: '' },
  ]) {
    for (const name of ['state', 'reply', 'change', 'case', 'watch', 'finish'])
      expect(await ask(`/api/${name}`, GOOD, headers), `${name} ${JSON.stringify(headers)}`).toMatchObject({
        status: 403,
      });
  }
  expect(await ask('/', undefined, { host: 'shop.example', origin: '' })).toMatchObject({ status: 403 });
  expect(await listMarks(queue)).toEqual([]);

  const { body, headers } = await ask('/', undefined, { authorization: '', origin: '' });
  expect(body).not.toMatch(/greeter|parcel/i);
  expect(headers['cache-control']).toBe('no-store');
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
});

test("the address in the browser's arguments works once", async () => {
  const { server, ask } = await openServer();
  const enter = (url) => ask('/api/enter', { code: new URL(url).hash.slice(1) }, { authorization: '' });
  expect(await enter(server.launchUrl)).toMatchObject({ status: 200 });
  expect(await enter(server.launchUrl)).toMatchObject({ status: 403, body: expect.stringContaining('already used') });
  expect(await enter(server.lastingUrl)).toMatchObject({ status: 200 });
});

test('a bad request says what is wrong, and the server goes on', async () => {
  const { queue, ask } = await openServer();
  const change = (to, more = {}) => ask('/api/change', { ...GOOD, to: { ...GOOD.to, ...to }, ...more });
  expect(await ask('/api/change', '{')).toMatchObject({ status: 400 });
  expect(await change({ mark: 'fine' })).toMatchObject({ status: 400, body: expect.stringContaining('to.mark') });
  expect(await change({}, { id: 'r9' })).toMatchObject({ status: 404 });
  expect((await change({ note: 'x'.repeat(5000) })).body).toContain('Shorten it');
  expect(await ask('/api/change', '{}', { 'content-length': '9999999' })).toMatchObject({ status: 413 });
  expect(await ask('/api/change', '{}', { 'transfer-encoding': 'chunked' })).toMatchObject({ status: 411 });
  expect(await ask('/api/case', { id: 'r1' })).toMatchObject({ status: 409 });
  expect(await ask('/api/state')).toMatchObject({ status: 404 });
  expect(await listMarks(queue)).toEqual([]);
});

test("the judge's verdict is not sent before a mark, and of two marks at once one is refused", async () => {
  const { queue, ask } = await openServer();
  expect((await ask('/api/reply', { id: 'r1' })).body + (await ask('/api/state', {})).body).not.toMatch(/liked|agreed/);
  const both = await Promise.all([GOOD, GOOD].map((change) => ask('/api/change', change)));
  expect(both.map(({ body }) => JSON.parse(body).isSaved).sort()).toEqual([false, true]);
  expect(both[0].body).toContain('The judge liked 1.');
  expect(await listMarks(queue)).toEqual(['r1 good']);
});

test('it ends when its last tab closes, or when none ever opens', async () => {
  const { server, start, ask } = await openServer({ reloadMs: 0 });
  const [first, second] = [await start('/api/watch', {}), await start('/api/watch', {})];
  first.destroy();
  server.giveUp();
  expect(await ask('/api/state', {})).toMatchObject({ status: 200 });
  second.destroy();
  expect(await server.ended).toBe('closed');
  expect(await (await serve(queueOf([]), { openMs: 0 })).ended).toBe('never opened');
});

test('whatever a reply holds, its Markdown has only plain tags, and none that loads or leads anywhere', () => {
  const pieces = ['<script>', '<img src=x>', '![a"](', '[a](', 'javascript:a', 'http://a.example', ')', '<', '>', '"'];
  const more = ['\n', '\n```', ' bad x="', '# ', '|a|b|\n|:-|-:|\n', '**', '`', '&#60;', '\n7. ', '[a]: b'];
  const PLAIN = /<\/?(p|br|hr|h4|u|s|em|strong|code|pre|ul|ol|li|blockquote|table|thead|tbody|tr|th|td|span)>/g;
  holds(fc.array(fc.constantFrom(...pieces, ...more), { maxLength: 20 }), (parts) => {
    const html = renderReplyMarkdown(parts.join('')).text.replace(/<span class="muted">|<ol start="\d+">/g, '');
    expect(html.replace(PLAIN, '')).not.toContain('<');
  });
});

test('Markdown hides no address or definition from the user who judges it', () => {
  const { text: html } = renderReplyMarkdown('[Pay here](http://pay.example)\n\n[note]: secret');
  expect(html).toContain('<u>Pay here</u> <span class="muted">(http://pay.example)</span>');
  expect(html).toContain('[note]: secret');
});

test('JSON is shown as it was written, silence is said, and a PDF can be opened', () => {
  const turns = ['{\n  "a": "*b*"\n}', ''].map((reply) => ({ prompt: 'Read it.', reply, diffs: [] }));
  const { text: html } = renderReviewItem(
    { task: 'Read it.', turns, file: { name: 'a.pdf' } },
    Buffer.from(pdfOf(['x'])),
  );
  expect(html).not.toContain('<em>');
  expect(html).toContain('The agent said nothing.');
  expect(html).toContain('href="data:application/pdf;base64,');
});

test('the rate is never rounded up to a goal', () => {
  const corrected = { marks: 40, agreed: 31, tooLenient: 8, tooHarsh: 1, rate: 0.849, low: 0.709, high: 0.921 };
  const summary = { total: 40, sample: 40, marked: 40, good: 30, remaining: 0, corrected };
  expect(renderEnding({ name: 'desk', kind: 'exam' }, summary).text).toMatch(
    /about 84 in 100.*70 and 92.*31 of 40.*leans lenient/s,
  );
});
