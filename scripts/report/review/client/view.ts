// Puts what the session knows on the screen.
import type { PageReply, PageState } from '../protocol.ts';

export const find = <Found extends HTMLElement = HTMLButtonElement>(id: string): Found =>
  document.getElementById(id) as Found;

export const noteBox = find<HTMLTextAreaElement>('note');

function show(id: string, isShown: boolean): void {
  find(id).hidden = !isShown;
}

/** For a screen reader alone. */
export function announce(text: string): void {
  find('spoken').textContent = text;
}

export function showProblem(text: string, canRetry = false): void {
  show('problem', text !== '');
  show('retry', canRetry);
  find('problem-text').textContent = text;
}

export function showProgress({ title, question, items }: PageState): void {
  const wanted = items.filter(({ isWanted }) => isWanted);
  const marked = wanted.filter(({ mark }) => mark).length;
  const extra = items.filter(({ mark }) => mark).length - marked;
  const rest = marked < wanted.length ? `, ${wanted.length - marked} to go` : extra > 0 ? `, and ${extra} more` : '';
  document.title = title;
  find('title').textContent = title;
  find('question').textContent = question;
  find('remaining').textContent = `${marked} of ${wanted.length} marked${rest}`;
  Object.assign(find<HTMLProgressElement>('progress'), { max: wanted.length || 1, value: marked });
  show('standing', items.length > 0);
}

function describeMark(place: HTMLElement, sentence: string, { mark, judgeHtml }: PageReply): void {
  const badge = Object.assign(document.createElement('b'), { className: `badge ${mark}`, textContent: mark });
  const line = document.createElement('span');
  line.append(`${sentence} `, badge, ' ');
  place.replaceChildren(line);
  place.insertAdjacentHTML('beforeend', judgeHtml);
}

/** The mark that Undo would take back. */
export function showLast(last: { reply: PageReply; number: number } | undefined, canMakeCase: boolean): void {
  show('last', last !== undefined);
  show('last-case', canMakeCase);
  if (last) describeMark(find('last-text'), `You marked reply ${last.number}`, last.reply);
}

export function showCaseMessage(id: 'last-text' | 'marked-text', message: string): void {
  find(id).append(Object.assign(document.createElement('p'), { textContent: message }));
  announce(message);
}

/** Of the reply that was marked last, `showLast` says it all. */
export function showMark(reply: PageReply, isLast: boolean, canMakeCase: boolean): void {
  show('marked', reply.mark !== undefined && !isLast);
  show('case', canMakeCase);
  if (reply.mark) describeMark(find('marked-text'), 'You marked this', reply);
  for (const mark of ['good', 'bad']) find(mark).ariaPressed = String(reply.mark === mark);
  find('skip').firstElementChild?.replaceChildren(reply.mark ? 'Next' : 'Skip');
}

/** The buttons cover the foot of the window, and a reply that goes on behind them could be marked half read. */
export function showWhetherMoreBelow(): void {
  show(
    'below',
    find('content').getBoundingClientRect().bottom > find('dock').getBoundingClientRect().top + 16 &&
      !find('reply').hidden,
  );
}

function showScreen(screen: 'reply' | 'ending'): void {
  for (const id of ['reply', 'answer', 'finish']) show(id, screen === 'reply');
  show('ending', screen === 'ending');
  find(screen === 'reply' ? 'heading' : 'ending').focus({ preventScroll: true });
  scrollTo(0, 0);
}

export function showReply(reply: PageReply, number: number, note: string): void {
  find('heading').textContent = `Reply ${number}`;
  find('content').innerHTML = reply.html;
  find('back').disabled = number === 1;
  find('note-label').textContent = reply.caseNeedsNote
    ? 'Note. To make it a case, say what was wrong'
    : 'Note, if you want to say why';
  noteBox.value = note;
  showScreen('reply');
}

export function showEnding({ items, endingHtml }: PageState): void {
  const unmarked = items.filter(({ mark }) => !mark);
  const isShort = unmarked.some(({ isWanted }) => isWanted);
  find('ending-text').innerHTML = endingHtml;
  find('more').textContent = isShort ? 'Mark the rest' : 'Mark more';
  find('done').textContent = isShort ? 'Finish later' : 'Finish';
  find('more').classList.toggle('primary', isShort);
  find('done').classList.toggle('primary', !isShort);
  show('more', unmarked.length > 0);
  show('again', items.length > unmarked.length);
  showScreen('ending');
}

export function showClosed(state: PageState): void {
  showEnding(state);
  for (const id of ['choices', 'last', 'problem']) show(id, false);
  show('closed', true);
}
