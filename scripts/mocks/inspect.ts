import {
  Client,
  fromJsonSchema,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { version } from '../../package.json';
import { type Mock, TOOL_KEYS } from '../formats/mocks.ts';
import { errorMessage, Failure } from '../workspace/failure.ts';
import { shortPath } from '../workspace/paths.ts';
import { omitSharedKey } from '../workspace/seal.ts';
import { clip, oneLine } from '../workspace/text.ts';
import { type Declaration, expandVariables, type ServerEntry } from './declarations.ts';

const TIMEOUT_MS = 60_000;
const SECRET_NAME = /key|token|secret|passw|auth|credential|cookie/i;
const SHORTEST_SECRET = 8;
const PAGE = fromJsonSchema<{ tools: object[]; nextCursor?: string }>({
  type: 'object',
  required: ['tools'],
  properties: { tools: { type: 'array', items: { type: 'object', required: ['name'] } } },
});

/** A server may quote its own settings, in a description or in an error. */
function listSecrets({ env, headers, url = '', args = [] }: ServerEntry): string[] {
  const named = [
    ...Object.entries({ ...process.env, ...env, ...headers }),
    ...new URLSearchParams(url.split('?')[1]),
    ...args.map((arg, index) => (arg.includes('=') ? arg.split(/=(.*)/s) : [args[index - 1], arg])),
  ];
  const passwords = [url, ...args, ...Object.values(env ?? {})].map((text) => /:\/\/[^/:]*:([^@/]+)@/.exec(text)?.[1]);
  return [...named.filter(([name = '']) => SECRET_NAME.test(name)).map(([, value]) => value), ...passwords]
    .map((value) => String(value ?? '').replace(/^(Bearer|Basic|Token) /i, ''))
    .filter((value) => value.length >= SHORTEST_SECRET);
}

function createTransport(entry: ServerEntry, cwd: string, onLog: (text: string) => void): Transport {
  const { type, command, args, url, headers } = entry;
  if (url) {
    const Remote = type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
    return new Remote(new URL(url), { requestInit: { headers } });
  }
  if (!command) throw new Error('it has neither `command` nor `url`');
  const env = { ...omitSharedKey(process.env), ...entry.env } as Record<string, string>;
  const transport = new StdioClientTransport({ command, args, env, cwd, stderr: 'pipe' });
  transport.stderr?.on('data', (chunk) => onLog(String(chunk)));
  return transport;
}

/** The client's own `listTools` drops the keys that it does not know. */
async function listTools(client: Client): Promise<object[]> {
  const tools: object[] = [];
  const cursors: (string | undefined)[] = [];
  for (let cursor: string | undefined; !cursors.includes(cursor); ) {
    cursors.push(cursor);
    const page = await client.request({ method: 'tools/list', params: { cursor } }, PAGE, { timeout: TIMEOUT_MS });
    tools.push(...page.tools);
    cursor = page.nextCursor || undefined;
  }
  return tools;
}

function toMockTool(tool: object): object {
  const isKnown = ([key]: [string, unknown]): boolean => TOOL_KEYS.includes(key) && !['extra', 'replies'].includes(key);
  const entries = Object.entries(tool).filter(([, value]) => value !== null);
  const others = entries.filter((entry) => !isKnown(entry));
  const extra = others.length > 0 ? Object.fromEntries(others) : undefined;
  return { name: '', ...Object.fromEntries(entries.filter(isKnown)), extra, replies: [] };
}

/** Starts the real server and lists its tools. It calls none. */
export async function inspectServer({ name, entry: written, file, cwd }: Declaration, agentDir: string): Promise<Mock> {
  const entry = expandVariables(written, {
    ...omitSharedKey(process.env),
    AGENT_DIR: agentDir,
    CLAUDE_PROJECT_DIR: cwd,
  });
  const secrets = listSecrets(entry);
  const redact = (text: string): string => secrets.reduce((rest, secret) => rest.replaceAll(secret, '[secret]'), text);
  const client = new Client({ name: 'agentspawn', version });
  let log = '';
  try {
    await client.connect(
      createTransport(entry, cwd, (text) => (log = (log + text).slice(-10_000))),
      { timeout: TIMEOUT_MS },
    );
    const mock = { instructions: client.getInstructions(), tools: (await listTools(client)).map(toMockTool) };
    return JSON.parse(JSON.stringify(mock), (_, value) => (typeof value === 'string' ? redact(value) : value));
  } catch (cause) {
    const why = clip(oneLine(redact(`${errorMessage(cause)} ${log}`)), 600);
    throw new Failure(
      'unfinished',
      `The server ${name} of ${shortPath(file)} did not list its tools: ${why}\nFix its entry or its login, or write the mock by hand as docs/mocks.md shows.`,
    );
  } finally {
    await client.close();
  }
}
