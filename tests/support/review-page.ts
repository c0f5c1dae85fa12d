// The review page's server over a real queue and store, with replies that a test makes up.
import { onTestFinished } from 'vitest';
import { PageDesk } from '../../scripts/report/review/desk.ts';
import { startPageServer } from '../../scripts/report/review/server.ts';
import { createQueue } from '../../scripts/review/queue.ts';
import { openLab } from './scratch.ts';

export const entryOf = (number, content = {}, more = {}) => ({
  content: {
    id: `r${number}`,
    task: `Where is parcel ${number}?`,
    turns: [{ prompt: `Where is parcel ${number}?`, reply: `Parcel ${number} is **on its way**.`, diffs: [] }],
    ...content,
  },
  judge: { passed: true, reason: `The judge liked ${number}.` },
  ...more,
});

export const queueOf = (entries, more = {}) => createQueue({ agent: openLab().agent, kind: 'exam', entries, ...more });

export async function serve(queue, waits = {}) {
  const server = await startPageServer(new PageDesk(queue), { openMs: 60_000, reloadMs: 60_000, ...waits });
  onTestFinished(server.close);
  return server;
}

/** As "r1 good: note", for each reply that has a mark. */
export const listMarks = async (queue) =>
  (await queue.list()).filter(({ mark }) => mark).map(({ id, mark, note }) => `${id} ${mark}${note && `: ${note}`}`);
