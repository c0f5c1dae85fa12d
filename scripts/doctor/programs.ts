import { homedir } from 'node:os';
import { join } from 'node:path';
import { claude } from '../backends/claude.ts';
import { programVersion, run } from '../backends/process.ts';
import { TESTED_VERSIONS } from '../backends/versions.ts';
import { readObject } from '../workspace/records.ts';
import { type Diagnosis, fail, type Installation, ok, warn } from './diagnosis.ts';

/** The gates rest on behaviour that was observed in this version. On the older one, the tests drive only trials. */
const [TESTED_CLAUDE] = TESTED_VERSIONS.claude;

const isOlder = (version: string, least: string): boolean => version.localeCompare(least, 'en', { numeric: true }) < 0;

export async function checkNode(): Promise<Diagnosis> {
  const version = await programVersion('node');
  if (version && !isOlder(version, '20')) return ok('node', version);
  return fail('node', `The hooks need Node 20 or newer on the PATH, and found ${version ?? 'none'}. Install it.`);
}

export async function checkClaude(): Promise<Diagnosis> {
  const version = await programVersion('claude');
  if (!version) return fail('claude', `Claude Code is not on the PATH. ${claude.install}`);
  if (!isOlder(version, TESTED_CLAUDE)) return ok('claude', version);
  return warn(
    'claude',
    `${version} is older than ${TESTED_CLAUDE}, on which the gates were tested. Run \`claude update\`.`,
  );
}

export async function checkLogin(): Promise<Diagnosis> {
  const { code } = await run(['claude', 'auth', 'status']);
  return code === 0
    ? ok('login', 'A login or key is set. It was not tried on the API.')
    : fail('login', `Claude Code is not logged in. ${claude.login}`);
}

/** Reads the configuration, since `claude mcp list` would start every server. */
export function checkPlaywright({ workspace }: Installation): Diagnosis {
  const user = readObject(join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json'));
  const local = (user.projects as Record<string, typeof user> | undefined)?.[workspace];
  const isPresent = [user, local, readObject(join(workspace, '.mcp.json'))].some(
    (scope) => 'playwright' in Object(scope?.mcpServers),
  );
  if (isPresent) return ok('playwright', 'The researcher can open pages in a browser.');
  return warn(
    'playwright',
    'Optional: for pages that need a browser, run `claude mcp add playwright -- npx @playwright/mcp@latest`.',
  );
}
