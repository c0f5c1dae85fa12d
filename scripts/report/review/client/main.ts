// Ties the buttons and keys of the review page to its session.
import { call, enter, STOPPED, watchCommand } from './api.ts';
import { MarkingSession } from './session.ts';
import { find, noteBox, showProblem, showWhetherMoreBelow } from './view.ts';

type Action = () => Promise<void>;

let pending: Promise<void> = Promise.resolve();
let failed: Action | undefined;
let isStopped = false;

function report(error: Error, action?: Action): void {
  failed = error.cause === 'conflict' ? undefined : action;
  showProblem(error.message, failed !== undefined);
}

/** One action at a time. One that was meant for a reply that has since left the screen is dropped. */
function run(session: MarkingSession, action: Action, clearsProblem = true): void {
  const seen = session.current?.id;
  pending = pending.then(async () => {
    if (session.isClosed || session.current?.id !== seen) return;
    try {
      await action();
      if (!clearsProblem) return;
      failed = undefined;
      showProblem(isStopped && !session.isClosed ? STOPPED : '');
    } catch (error) {
      report(error as Error, action);
    }
  });
}

function listen(session: MarkingSession): void {
  // A changed note is saved before its reply leaves the screen, and holds the page there if it cannot be.
  const leave =
    (action: Action): Action =>
    () =>
      session.saveNote().then(action);
  const actions = {
    good: () => session.mark('good'),
    bad: () => session.mark('bad'),
    skip: leave(() => session.move(1)),
    back: leave(() => session.move(-1)),
    undo: leave(() => session.undo()),
    case: leave(() => session.makeCase()),
    'last-case': leave(() => session.makeCase('last')),
    more: () => session.markMore(),
    again: () => session.lookAgain(),
    finish: () => session.finish(),
    done: () => session.finish(),
  } satisfies Record<string, Action>;
  const perform = (name: keyof typeof actions) => (): void => run(session, actions[name]);
  find('retry').addEventListener('click', () => failed && run(session, failed));
  for (const [name, action] of Object.entries(actions)) {
    find(name).addEventListener('click', ({ detail }) => {
      // The second click of a double click would mark the next reply.
      if (detail < 2 || !['good', 'bad'].includes(name)) run(session, action);
    });
  }

  const keys: Record<string, () => void> = {
    g: perform('good'),
    b: perform('bad'),
    s: perform('skip'),
    arrowright: perform('skip'),
    arrowleft: perform('back'),
    u: perform('undo'),
    c: perform('case'),
    n: () => noteBox.focus(),
    t: () => find('exact').click(),
  };
  addEventListener('keydown', (event) => {
    if (event.target === noteBox) {
      if (event.key === 'Escape' && !event.isComposing) find('heading').focus({ preventScroll: true });
      return;
    }
    const press = keys[event.key.toLowerCase()];
    if (!press || event.ctrlKey || event.metaKey || event.altKey || !find<HTMLInputElement>('keys').checked) return;
    event.preventDefault();
    // A key that is held down would mark replies that nobody has read.
    if (!event.repeat) press();
  });

  noteBox.addEventListener('input', () => session.keepDraft());
  noteBox.addEventListener('change', () => run(session, () => session.saveNote(), false));
  for (const name of ['scroll', 'resize']) addEventListener(name, showWhetherMoreBelow);
  const sizes = new ResizeObserver(showWhetherMoreBelow);
  for (const id of ['content', 'last', 'dock']) sizes.observe(find(id));
  addEventListener('beforeunload', (event) => session.hasUnsavedNote && event.preventDefault());
  addEventListener('focus', () => {
    pending = pending.then(() => (session.isClosed ? undefined : session.refresh())).catch(() => undefined);
  });
}

async function start(): Promise<void> {
  await enter();
  const session = new MarkingSession(await call('state', {}));
  const gone = watchCommand();
  listen(session);
  run(session, () => session.start());
  await gone;
  await pending;
  isStopped = true;
  if (!session.isClosed && !failed) showProblem(STOPPED);
}

// Pasting the address into a tab that is already here changes only its fragment, which loads nothing.
addEventListener('hashchange', () => location.reload());
start().catch(report);
