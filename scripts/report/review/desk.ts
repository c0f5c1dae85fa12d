// Answers the page's calls from a queue.
import pLimit from 'p-limit';
import type { ReviewItem, ReviewQueue } from '../../review/types.ts';
import { RefusedRequest } from './access.ts';
import { renderEnding } from './ending.ts';
import type { PageCalls, PageChange, PageReply, PageState } from './protocol.ts';
import { renderJudgeVerdict, renderReviewItem } from './reply.ts';

const TITLES: Record<ReviewQueue['kind'], string> = {
  exam: 'Replies of',
  practice: 'Practice replies of',
  suite: 'Test replies of',
  real: 'Real use of',
};

function findItem(items: ReviewItem[], id: string): ReviewItem {
  const item = items.find((other) => other.id === id);
  if (!item) throw new RefusedRequest(404, 'That reply is not in the queue. Reload the page.');
  return item;
}

export class PageDesk {
  /** A change is checked against the mark that stands, so two tabs' changes must not interleave. */
  private readonly inTurn = pLimit(1);

  constructor(private readonly queue: ReviewQueue) {}

  async readState(): Promise<PageState> {
    return this.toState(await this.queue.list());
  }

  async readReply(id: string): Promise<PageReply> {
    return this.toReply(findItem(await this.queue.list(), id));
  }

  change({ id, from, to }: PageChange): Promise<PageCalls['change']['response']> {
    return this.inTurn(async () => {
      const { mark, note } = findItem(await this.queue.list(), id);
      const isSaved = mark === from.mark && note === from.note;
      if (isSaved) await (to.mark ? this.queue.mark(id, { mark: to.mark, note: to.note }) : this.queue.unmark(id));
      const items = await this.queue.list();
      return { isSaved, reply: await this.toReply(findItem(items, id)), state: await this.toState(items) };
    });
  }

  makeCase(id: string): Promise<PageCalls['case']['response']> {
    return this.inTurn(async () => {
      const { mark } = findItem(await this.queue.list(), id);
      if (!this.queue.makeCase || mark !== 'bad')
        throw new RefusedRequest(409, 'Only a real conversation that is marked bad can become a case.');
      return { message: `It is now the test case ${await this.queue.makeCase(id)}.` };
    });
  }

  private async toState(items: ReviewItem[]): Promise<PageState> {
    const { queue } = this;
    return {
      title: `${TITLES[queue.kind]} ${queue.name}`,
      question: queue.kind === 'suite' ? 'Is the statement true of this reply?' : 'Would you use this as it is?',
      canMakeCase: queue.makeCase !== undefined,
      items: items.map(({ id, mark, isInSample }) => ({ id, mark, isWanted: isInSample })),
      endingHtml: renderEnding(queue, await queue.summarise()).text,
    };
  }

  private async toReply(item: ReviewItem): Promise<PageReply> {
    const { id, mark, note, file } = item;
    const verdict = mark && (await this.queue.judgeOf(id));
    return {
      id,
      mark,
      note,
      caseNeedsNote: this.queue.makeCase !== undefined && !item.brokenGates?.length,
      html: renderReviewItem(item, file && (await this.queue.readFile(id))).text,
      judgeHtml: verdict ? renderJudgeVerdict(verdict, mark === 'good', this.queue.kind).text : '',
    };
  }
}
