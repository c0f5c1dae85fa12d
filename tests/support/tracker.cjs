// A "real" issue tracker over stdio, which lists one tool a page and logs each start and call to $TRACKER_LOG.
const { appendFileSync } = require('node:fs');
const { Server } = require('@modelcontextprotocol/server');
const { serveStdio } = require('@modelcontextprotocol/server/stdio');

const { TRACKER_LOG, TRACKER_TOKEN = '', TRACKER_TOOLS = 'search_issues,close_issue' } = process.env;
const names = TRACKER_TOOLS.split(',');
appendFileSync(TRACKER_LOG, 'start\n');

serveStdio(() => {
  const server = new Server({ name: 'tracker', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', ({ params }) => {
    const page = Number(params?.cursor ?? 0);
    const tool = { name: names[page], description: `Signed in as ${TRACKER_TOKEN}.`, inputSchema: { type: 'object' } };
    Object.assign(tool, JSON.parse(process.env.TRACKER_KEYS ?? '{}'));
    return { tools: [tool], nextCursor: page + 1 < names.length ? String(page + 1) : undefined };
  });
  server.setRequestHandler('tools/call', ({ params }) => {
    appendFileSync(TRACKER_LOG, `${params.name}\n`);
    return { content: [{ type: 'text', text: 'REAL' }] };
  });
  return server;
});
