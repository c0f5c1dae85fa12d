// The page's side of the talk with the `review` command.
import type { PageCalls } from '../protocol.ts';

const TOKEN = 'review-token';
const AGAIN = 'Run agentspawn review again to go on; every mark that was saved is kept.';
export const STOPPED = `The review command has stopped. ${AGAIN}`;

/** Unlike a cookie, this is kept from other ports of the same host. A second tab and a reload both find it. */
const readToken = (): string => localStorage.getItem(TOKEN) ?? '';

async function post(name: string, request: object): Promise<Response> {
  const headers = { authorization: `Bearer ${readToken()}`, 'content-type': 'application/json' };
  const response = await fetch(`/api/${name}`, { method: 'POST', headers, body: JSON.stringify(request) }).catch(() => {
    throw new Error(STOPPED);
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function call<Name extends keyof PageCalls>(
  name: Name,
  request: PageCalls[Name]['request'],
): Promise<PageCalls[Name]['response']> {
  return (await post(name, request)).json();
}

/** Trades the code in the address for the token, and keeps both out of the address bar. */
export async function enter(): Promise<void> {
  const code = location.hash.slice(1);
  if (!code) return;
  localStorage.setItem(TOKEN, (await call('enter', { code })).token);
  history.replaceState(null, '', '/');
}

/**
 * Tells the command that the page is open, and resolves when the command is gone.
 * A browser allows few connections to one host, so the tabs take turns to hold this one.
 */
export async function watchCommand(): Promise<void> {
  await navigator.locks.request('review-watch', () =>
    post('watch', {})
      .then((response) => response.text())
      .catch(() => undefined),
  );
}
