import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { clonePack } from './pack.ts';

/** On loopback, a smaller pack is not worth the time that it takes. */
const UNCOMPRESSED = ['-c', 'pack.window=0', '-c', 'pack.compression=0'];

/** Serves the pack from `git http-backend` on loopback, and gives its URL. */
export async function servePack(box) {
  clonePack(join(box.root, 'served/agentspawn.git'), { bare: true });
  const server = createServer(async (request, response) => {
    const { pathname, search } = new URL(request.url, 'http://localhost');
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: join(box.root, 'served'),
      GIT_HTTP_EXPORT_ALL: '1',
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
    };
    const backend = spawn('git', [...UNCOMPRESSED, 'http-backend'], { env });
    request.pipe(backend.stdin);
    const output = await buffer(backend.stdout);
    const split = output.indexOf('\r\n\r\n');
    const headers = output.subarray(0, split).toString().split('\r\n');
    response
      .writeHead(
        200,
        headers.flatMap((line) => line.split(': ')),
      )
      .end(output.subarray(split + 4));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  box.beforeClose.push(() => server.close());
  return `http://127.0.0.1:${server.address().port}/agentspawn.git`;
}
