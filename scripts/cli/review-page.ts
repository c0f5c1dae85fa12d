// Shows a queue in the user's browser, and waits for them.
import open from 'open';
import { PageDesk } from '../report/review/desk.ts';
import { startPageServer } from '../report/review/server.ts';
import type { ReviewQueue } from '../review/types.ts';
import { insideConversation } from '../workspace/conversation.ts';
import { Failure } from '../workspace/failure.ts';
import { note } from './answer.ts';
import { interruption } from './signals.ts';

const MINUTE = 60_000;
const RELOAD_MS = 4000;

/** Calls `onFailure` if no browser starts. The launcher may run for as long as the browser does, so nothing waits for it. */
function launchBrowser(url: string, onFailure: () => void): void {
  open(url).then((launcher) => {
    if (launcher.exitCode) onFailure();
    launcher.once('exit', (code) => code && onFailure());
  }, onFailure);
}

export async function openPage(queue: ReviewQueue): Promise<void> {
  // The address lets its holder mark, so only the user's own terminal may show it.
  const mayShowAddress = process.stderr.isTTY === true && !insideConversation();
  const openMs = (mayShowAddress ? 30 : 2) * MINUTE;
  const server = await startPageServer(new PageDesk(queue), { openMs, reloadMs: RELOAD_MS });
  interruption().addEventListener('abort', server.close);
  note('Opening the page in your browser. Each mark is saved at once. This ends when you finish or close the page.');
  if (mayShowAddress) note(`If it does not open, go to ${server.lastingUrl}`);
  launchBrowser(server.launchUrl, () => mayShowAddress || server.giveUp());
  if ((await server.ended) !== 'never opened') return;
  throw new Failure(
    'unfinished',
    "No browser opened the page. Run this command in a terminal of your own, which shows the page's address, or add `--export marks.xlsx` to mark in a spreadsheet.",
  );
}
