// Where the user is in the queue, and what each action does. Nothing moves on until the command has saved it.
import type { PageAnswer, PageMark, PageReply, PageState } from '../protocol.ts';
import { call } from './api.ts';
import * as view from './view.ts';

const CHANGED = 'Not saved: this reply was just marked in another tab. Mark it again if you want to change that.';

const NEEDS_NOTE = 'A case needs a note that says what was wrong with this reply. Write it below, then try again.';

interface Step {
  before: PageAnswer;
  reply: PageReply;
}

const toAnswer = ({ mark, note }: PageAnswer): PageAnswer => ({ mark, note });

export class MarkingSession {
  /** None while the ending is shown. */
  current?: PageReply;
  isClosed = false;
  private readonly steps: Step[] = [];
  /** Notes that were typed and are not saved yet, by reply. */
  private readonly drafts = new Map<string, string>();
  private readonly cases = new Set<string>();

  constructor(private state: PageState) {}

  get hasUnsavedNote(): boolean {
    return !this.isClosed && this.drafts.size > 0;
  }

  /** Goes to the first reply that is still asked for. */
  async start(): Promise<void> {
    await this.open(this.state.items.find(({ mark, isWanted }) => isWanted && !mark)?.id);
  }

  async markMore(): Promise<void> {
    const unmarked = this.state.items.filter(({ mark }) => !mark);
    await this.open((unmarked.find(({ isWanted }) => isWanted) ?? unmarked[0])?.id);
  }

  async lookAgain(): Promise<void> {
    await this.open(this.state.items[0]?.id);
  }

  /** Takes in what another tab has done. */
  async refresh(): Promise<void> {
    this.state = await call('state', {});
    if (this.current) view.showProgress(this.state);
    else await this.open(undefined);
  }

  /** Never leads to a reply beyond the last that is asked for or marked, unless the user is already there. */
  async move(by: 1 | -1): Promise<void> {
    const { items } = this.state;
    const end = items.findLastIndex(({ mark, isWanted }) => mark || isWanted) + 1;
    const index = this.current ? this.indexOf(this.current.id) : end;
    if (index + by < 0 || (!this.current && by > 0)) return;
    await this.open(by > 0 && index + by === end ? undefined : items[index + by]?.id);
  }

  keepDraft(): void {
    if (!this.current) return;
    const { value } = view.noteBox;
    if (value.trim() === this.current.note) this.drafts.delete(this.current.id);
    else this.drafts.set(this.current.id, value);
  }

  /** A note is saved with its mark, so that of an unmarked reply waits. */
  async saveNote(): Promise<void> {
    const reply = this.current;
    const note = reply && this.drafts.get(reply.id);
    if (!reply?.mark || note === undefined) return;
    const saved = await this.change(reply, { mark: reply.mark, note });
    for (const step of this.steps) if (step.reply.id === saved.id) step.reply = saved;
    view.announce('Note saved.');
  }

  async mark(mark: PageMark): Promise<void> {
    const reply = this.current;
    if (!reply) return;
    const saved = await this.change(reply, { mark, note: view.noteBox.value });
    this.steps.push({ before: toAnswer(reply), reply: saved });
    const { items } = this.state;
    const index = this.indexOf(reply.id);
    const isExtra = !items[index]?.isWanted;
    await this.open(items.slice(index + 1).find((item) => !item.mark && (item.isWanted || isExtra))?.id);
    view.announce(`${view.find('last-text').textContent} ${view.find('remaining').textContent}.`);
  }

  async undo(): Promise<void> {
    const step = this.steps.at(-1);
    if (!step) return;
    const { reply, before } = step;
    await this.change(reply, before);
    this.steps.pop();
    if (!before.mark && reply.note) this.drafts.set(reply.id, reply.note);
    await this.open(reply.id);
    view.announce('Undone.');
  }

  /** Marking moves on, so the key also serves the reply that was just marked. */
  async makeCase(which: 'current' | 'last' = this.canBeCase(this.current) ? 'current' : 'last'): Promise<void> {
    const reply = which === 'current' ? this.current : this.steps.at(-1)?.reply;
    if (!reply || !this.canBeCase(reply)) return;
    if (reply.caseNeedsNote && !reply.note) {
      // The box on the screen may be the next reply's, and a note typed there would go to that one.
      await this.open(reply.id);
      view.noteBox.focus();
      throw new Error(NEEDS_NOTE);
    }
    const { message } = await call('case', { id: reply.id }).catch((error: Error) => {
      throw new Error(`No case was made. ${error.message}`);
    });
    this.cases.add(reply.id);
    this.showMarks();
    view.showCaseMessage(reply.id === this.steps.at(-1)?.reply.id ? 'last-text' : 'marked-text', message);
    view.find(this.current ? 'heading' : 'ending').focus({ preventScroll: true });
  }

  async finish(): Promise<void> {
    await this.saveNote();
    if (this.hasUnsavedNote && !confirm('A note is saved only with a mark, and one has none. Finish anyway?')) return;
    this.state = await call('state', {});
    await call('finish', {});
    this.isClosed = true;
    view.showProgress(this.state);
    view.showClosed(this.state);
  }

  private indexOf(id: string): number {
    return this.state.items.findIndex((item) => item.id === id);
  }

  private canBeCase(reply: PageReply | undefined): boolean {
    return this.state.canMakeCase && reply?.mark === 'bad' && !this.cases.has(reply.id);
  }

  private async change({ id, ...from }: PageReply, to: PageAnswer): Promise<PageReply> {
    const { isSaved, reply, state } = await call('change', { id, from: toAnswer(from), to }).catch((error: Error) => {
      throw new Error(`Not saved. ${error.message}`);
    });
    this.state = state;
    if (this.current?.id === id) this.current = reply;
    if (!isSaved) {
      this.steps.splice(0, Infinity, ...this.steps.filter((step) => step.reply.id !== id));
      const draft = this.drafts.get(id);
      // Both tabs' notes go in the box, so that marking again drops neither.
      if (draft && reply.note && !draft.includes(reply.note)) this.drafts.set(id, `${reply.note}\n${draft}`);
      await this.open(id);
      throw new Error(CHANGED, { cause: 'conflict' });
    }
    if (this.drafts.get(id) === to.note) this.drafts.delete(id);
    this.showMarks();
    return reply;
  }

  private async open(id: string | undefined): Promise<void> {
    this.current = id === undefined ? undefined : await call('reply', { id });
    const reply = this.current;
    if (reply) view.showReply(reply, this.indexOf(reply.id) + 1, this.drafts.get(reply.id) ?? reply.note);
    else view.showEnding(this.state);
    this.showMarks();
  }

  private showMarks(): void {
    const last = this.steps.at(-1)?.reply;
    view.showProgress(this.state);
    view.showLast(last && { reply: last, number: this.indexOf(last.id) + 1 }, this.canBeCase(last));
    if (this.current) view.showMark(this.current, this.current.id === last?.id, this.canBeCase(this.current));
  }
}
