import { existsSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { applySteps } from '../../delivery/apply.ts';
import { resolveLocation } from '../../delivery/originals.ts';
import { planSteps } from '../../delivery/plan.ts';
import { copyAgent } from '../../upkeep/import.ts';
import type { Import } from '../../workspace/evidence.ts';
import { Failure } from '../../workspace/failure.ts';
import { ifPresent } from '../../workspace/files.ts';
import { hash, hashFile } from '../../workspace/hash.ts';
import { resolveFrom, shortPath } from '../../workspace/paths.ts';
import { programPath, recordPath, sealRecord } from '../../workspace/records.ts';
import { bullets } from '../../workspace/text.ts';
import type { Answer } from '../answer.ts';
import { newAgent, scaffold } from './new.ts';

export function importAgent(path: string, options: { name?: string }): Answer {
  const file = resolveFrom(process.cwd(), path);
  if (!ifPresent(() => statSync(file))?.isFile())
    throw new Failure('usage', `There is no file ${file}. Name an agent's .md file.`);
  const { name, files, warnings } = copyAgent(file, options.name);
  if (!name) throw new Failure('usage', `No name can be made from ${file}. Give one with --name.`);
  const agent = newAgent(name);
  if (existsSync(agent.dir))
    throw new Failure('usage', `${shortPath(agent.dir)} already exists. Give the copy another name with --name.`);

  const record: Import = {
    copies: Object.fromEntries(files.map((copy) => [copy.path, hash(copy.content)])),
    original: { file: resolveLocation(file), hash: hashFile(file) as string },
  };
  const sealed = {
    path: relative(agent.dir, recordPath(agent, 'import')),
    content: Buffer.from(sealRecord(agent, 'import', record)),
  };
  applySteps(planSteps(new Map(), [{ root: agent.dir, files: [sealed, ...files] }]), {
    backups: programPath(agent, 'backups'),
    roots: [],
  });
  const created = [...files.map((copy) => copy.path), ...scaffold(agent)];
  const lines = [
    `Copied ${shortPath(file)} into ${shortPath(agent.dir)}:`,
    bullets(created),
    ...warnings.map((warning) => `Warning: ${warning}`),
    `Next: fill in the brief and suite. \`agentspawn validate ${name}\` then shows how good it is today.`,
  ];
  return { json: { name, dir: agent.dir, created, warnings }, text: lines.join('\n') };
}
