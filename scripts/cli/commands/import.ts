import { existsSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { discover, SKILL_FILE } from '../../audit/discover.ts';
import { applySteps } from '../../delivery/apply.ts';
import { toStoredPath } from '../../delivery/originals.ts';
import { planSteps } from '../../delivery/plan.ts';
import { copyAgent } from '../../import/agent.ts';
import { fillBrief } from '../../import/brief.ts';
import { addCases, type ImportedCases } from '../../import/cases.ts';
import type { Copy } from '../../import/copy.ts';
import { copySkill } from '../../import/skill.ts';
import { looksLikeSuite, readForeignSuite } from '../../import/suites.ts';
import { type Agent, BRIEF, SUITE } from '../../workspace/agent.ts';
import type { Import } from '../../workspace/evidence.ts';
import { Failure } from '../../workspace/failure.ts';
import { readText, writeAtomic } from '../../workspace/files.ts';
import { hash, hashFile } from '../../workspace/hash.ts';
import { withLock } from '../../workspace/lock.ts';
import { resolveFrom, shortPath } from '../../workspace/paths.ts';
import { programPath, recordPath, sealRecord } from '../../workspace/records.ts';
import { bullets, count } from '../../workspace/text.ts';
import { findAgent } from '../agents.ts';
import type { Answer } from '../answer.ts';
import { newAgent, scaffold } from './new.ts';

function describeCases(agent: Agent, { format, added, skipped }: ImportedCases): string[] {
  return [
    `Added ${count(added.length, `${format} case`)} to ${shortPath(join(agent.dir, SUITE))}${added.length > 0 ? `: ${added.join(', ')}` : ''}.`,
    ...(skipped.length > 0 ? ['Skipped:', bullets(skipped.map(({ where, why }) => `${where}: ${why}`))] : []),
  ];
}

const describeWarnings = (warnings: string[]): string[] => warnings.map((warning) => `Warning: ${warning}`);

async function importCases(path: string, name: string): Promise<Answer> {
  const agent = findAgent(name);
  const suite = readForeignSuite(path);
  const cases = await withLock(programPath(agent, 'suite.lock'), () => addCases(agent, suite));
  return {
    json: { name: agent.name, ...cases },
    text: [...describeCases(agent, cases), ...describeWarnings(cases.warnings)].join('\n'),
  };
}

function readCopy(path: string, name?: string): Copy {
  const file = statSync(path).isFile() ? path : join(path, SKILL_FILE);
  const [found] = existsSync(file) ? discover([file]) : [];
  if (found?.kind === 'skill') return copySkill(found, name);
  if (looksLikeSuite(path))
    throw new Failure(
      'usage',
      `${shortPath(path)} is not an agent or a skill. To add its tests to a suite, name the agent with --into <name>.`,
    );
  if (found?.kind === 'agent') return copyAgent(found, name);
  throw new Failure(
    'usage',
    `${shortPath(path)} is not an agent or a skill. Name a subagent's .md file, or a folder with a SKILL.md.`,
  );
}

function writeCopy(agent: Agent, { file, files, skills }: Copy): void {
  const record: Import = {
    copies: Object.fromEntries(files.map((copy) => [copy.path, hash(copy.content)])),
    original: { file: toStoredPath(agent, file), hash: hashFile(file) as string },
    skills: skills.map(({ dir, paths }) => ({
      dir: toStoredPath(agent, dir),
      files: Object.fromEntries(paths.map((path) => [path, hashFile(join(dir, path)) as string])),
    })),
  };
  const sealed = {
    path: relative(agent.dir, recordPath(agent, 'import')),
    content: Buffer.from(sealRecord(agent, 'import', record)),
  };
  applySteps(planSteps(new Map(), [{ root: agent.dir, files: [sealed, ...files] }]), {
    backups: programPath(agent, 'backups'),
    roots: [],
  });
}

function importCopy(path: string, wanted?: string): Answer {
  const copy = readCopy(path, wanted);
  const { name } = copy;
  if (!name) throw new Failure('usage', `No name can be made from ${path}. Give one with --name.`);
  const agent = newAgent(name);
  if (existsSync(agent.dir))
    throw new Failure('usage', `${shortPath(agent.dir)} already exists. Give the copy another name with --name.`);

  writeCopy(agent, copy);
  const created = [...copy.files.map((file) => file.path), ...scaffold(agent, copy.kind)];
  const brief = join(agent.dir, BRIEF);
  writeAtomic(brief, fillBrief(readText(brief) ?? '', copy.brief));
  const cases = copy.tests && addCases(agent, copy.tests);
  const warnings = [...copy.warnings, ...(cases?.warnings ?? [])];
  const lines = [
    `Copied ${shortPath(path)} into ${shortPath(agent.dir)}:`,
    bullets(created),
    ...(cases ? describeCases(agent, cases) : []),
    ...describeWarnings(warnings),
    `Next: fill in the brief and suite. \`agentspawn validate ${name}\` then shows how good it is today.`,
  ];
  return { json: { name, dir: agent.dir, created, ...cases, warnings }, text: lines.join('\n') };
}

export async function importPath(written: string, { name, into }: { name?: string; into?: string }): Promise<Answer> {
  const path = resolveFrom(process.cwd(), written);
  if (!existsSync(path))
    throw new Failure(
      'usage',
      `There is no file ${path}. Name an agent's .md file, a skill's folder, or tests with --into.`,
    );
  if (into === undefined) return importCopy(path, name);
  if (name !== undefined) throw new Failure('usage', '--name is for a new copy, and --into for tests. Give only one.');
  return importCases(path, into);
}
