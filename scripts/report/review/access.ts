// Who may talk to the review page's server.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

export class RefusedRequest extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const NO_TOKEN = 'This address is incomplete, or was already used. Run agentspawn review again to get a new page.';

const createSecret = (): string => randomBytes(24).toString('base64url');

function isSame(given: string, secret: string): boolean {
  const bytes = Buffer.from(given);
  return bytes.length === secret.length && timingSafeEqual(bytes, Buffer.from(secret));
}

export class PageAccess {
  readonly token = createSecret();
  /** The browser is started with this, and not the token, because any process can read another's arguments. */
  readonly launchCode = createSecret();
  private isCodeUsed = false;

  /** Another site can point its own name at 127.0.0.1, or send a request here from the user's browser. */
  checkSender({ method, headers, socket }: IncomingMessage): void {
    // A tunnel or an editor may forward the port under the name localhost.
    const hosts = ['127.0.0.1', 'localhost'].map((name) => `${name}:${socket.localPort}`);
    if (!hosts.includes(headers.host ?? '')) throw new RefusedRequest(403, `This page answers only at ${hosts[0]}.`);
    if (headers.origin === undefined ? method !== 'GET' : headers.origin !== `http://${headers.host}`)
      throw new RefusedRequest(403, 'Only the review page itself may ask this.');
  }

  checkToken(request: IncomingMessage): void {
    if (!this.hasToken(request)) throw new RefusedRequest(403, NO_TOKEN);
  }

  /** Gives the token for the launch code, once, and to whoever has it already. */
  enter(request: IncomingMessage, code: string): string {
    if (!this.isCodeUsed && isSame(code, this.launchCode)) this.isCodeUsed = true;
    else if (!isSame(code, this.token)) this.checkToken(request);
    return this.token;
  }

  private hasToken({ headers }: IncomingMessage): boolean {
    return isSame(headers.authorization?.replace(/^Bearer /, '') ?? '', this.token);
  }
}
