import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The state folder, below a sandbox's root. */
export const STATE = 'home/.local/state/agentspawn';

export const fixturePath = (release, name) => fileURLToPath(new URL(`${release}/${name}.json`, import.meta.url));
export const readFixture = (release, name) => JSON.parse(readFileSync(fixturePath(release, name), 'utf8'));
