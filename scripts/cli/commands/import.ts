import { existsSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { discover, SKILL_FILE } from '../../audit/discover.ts';
import { hasManifest } from '../../audit/plugin.ts';
import { applySteps } from '../../delivery/apply.ts';
import { toStoredPath } from '../../delivery/originals.ts';
import { planSteps } from '../../delivery/plan.ts';
import type { FileContent } from '../../formats/source.ts';
import { copyAgent } from '../../import/agent.ts';
import { fillBrief, setKeys } from '../../import/brief.ts';
import { addCases, type ImportedCases } from '../../import/cases.ts';
import type { Copy } from '../../import/copy.ts';
import { copyInstructions, identifyInstructions } from '../../import/instructions.ts';
import { copyPlugin } from '../../import/plugin.ts';
import { copySkill } from '../../import/skill.ts';
import { looksLikeSuite, readForeignSuite } from '../../import/suites.ts';
import type { Skipped } from '../../import/types.ts';
import { type Agent, BRIEF, readSourceForm, SUITE } from '../../workspace/agent.ts';
import type { Import } from '../../workspace/evidence.ts';
import { Failure } from '../../workspace/failure.ts';
import { readText, writeAtomic } from '../../workspace/files.ts';
import { hash, hashFile } from '../../workspace/hash.ts';
import { withLock } from '../../workspace/lock.ts';
import { currentWorkspace, resolveFrom, shortPath } from '../../workspace/paths.ts';
import { readProgress } from '../../workspace/phase.ts';
import { programPath, recordPath, sealRecord } from '../../workspace/records.ts';
import { bullets, count } from '../../workspace/text.ts';
import { findAgent } from '../agents.ts';
import type { Answer } from '../answer.ts';
import { newAgent, scaffold } from './new.ts';

function describeSkipped(skipped: Skipped[]): string[] {
  return skipped.length > 0 ? ['Skipped:', bullets(skipped.map(({ where, why }) => `${where}: ${why}`))] : [];
}

function describeCases(agent: Agent, { format, added, triggers, skipped }: ImportedCases): string[] {
  const more = triggers.length > 0 ? ` and ${count(triggers.length, 'trigger')}` : '';
  return [
    `Added ${count(added.length, `${format} case`)}${more} to ${shortPath(join(agent.dir, SUITE))}${added.length > 0 ? `: ${added.join(', ')}` : ''}.`,
    ...describeSkipped(skipped),
  ];
}

const describeWarnings = (warnings: string[]): string[] => warnings.map((warning) => `Warning: ${warning}`);

async function importCases(path: string, name: string): Promise<Answer> {
  const agent = findAgent(name);
  const suite = readForeignSuite(path);
  const cases = await withLock(programPath(agent, 'suite.lock'), () => addCases(agent, suite));
  return {
    exit: cases.added.length + cases.triggers.length + cases.present > 0 ? 'fine' : 'no',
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
    `${shortPath(path)} is not an agent or a skill. Name a subagent's .md file, a folder with a SKILL.md, a plugin, or a project's CLAUDE.md.`,
  );
}

/** Gives the backups of the files that it replaces. */
function writeCopy(agent: Agent, { file, files, skills, version }: Copy, more: FileContent[] = []): string[] {
  const record: Import = {
    copies: Object.fromEntries(files.map((copy) => [copy.path, hash(copy.content)])),
    original: { file: toStoredPath(agent, file), hash: version?.hash ?? (hashFile(file) as string) },
    asOf: version?.asOf,
    newerHash: version?.newerHash,
    skills: skills.map(({ dir, paths }) => ({
      dir: toStoredPath(agent, dir),
      files: Object.fromEntries(paths.map((path) => [path, hashFile(join(dir, path)) as string])),
    })),
  };
  const sealed = {
    path: relative(agent.dir, recordPath(agent, 'import')),
    content: Buffer.from(sealRecord(agent, 'import', record)),
  };
  return applySteps(planSteps(new Map(), [{ root: agent.dir, files: [sealed, ...files, ...more] }]), {
    backups: programPath(agent, 'backups'),
    roots: [],
  });
}

/** Gives an instruction file that is already here another text. Its suite and rows stay. */
function importText(copy: Copy, name: string): Answer {
  const agent = findAgent(name);
  const { isHostFile, definition } = readSourceForm(agent);
  if (!isHostFile)
    throw new Failure('usage', `${name} is not an instruction file. Leave out --into to make a new one.`);
  const brief = setKeys(readText(join(agent.dir, BRIEF)) ?? '', { 'as-of': copy.version?.asOf });
  const backups = writeCopy(agent, copy, [{ path: BRIEF, content: Buffer.from(brief) }]);
  const lines = [
    `Copied ${shortPath(copy.file)} to ${shortPath(join(agent.dir, definition))}.`,
    ...backups.filter((file) => file.endsWith('.md')).map((file) => `Backup: ${shortPath(file)}`),
    ...describeWarnings(copy.warnings),
    `Next: ${readProgress(agent).next}`,
  ];
  return { json: { name: agent.name, dir: agent.dir, backups, warnings: copy.warnings }, text: lines.join('\n') };
}

function importCopy(path: string, copy: Copy): Answer {
  const { name } = copy;
  if (!name) throw new Failure('usage', `No name can be made from ${path}. Give one with --name.`);
  const agent = newAgent(name);
  if (existsSync(agent.dir))
    throw new Failure('usage', `${shortPath(agent.dir)} already exists. Give the copy another name with --name.`);

  writeCopy(agent, copy);
  const created = [...copy.files.map((file) => file.path), ...scaffold(agent, copy.kind)];
  const brief = join(agent.dir, BRIEF);
  writeAtomic(brief, fillBrief(readText(brief) ?? '', copy.brief));
  const suite = join(agent.dir, SUITE);
  if (copy.suite) writeAtomic(suite, setKeys(readText(suite) ?? '', copy.suite));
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

/** One that cannot be copied does not keep the others out. */
function importPlugin(root: string, name?: string): Answer {
  if (name !== undefined)
    throw new Failure('usage', '--name is for one agent or skill. Name its file, or leave it out.');
  const { copies, skipped } = copyPlugin(root, currentWorkspace());
  const answers = copies.flatMap((copy) => {
    try {
      return importCopy(copy.file, copy);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      skipped.push({ where: shortPath(copy.file), why: error.message });
      return [];
    }
  });
  const summary = `Imported ${answers.length} of the agents and skills of ${shortPath(root)}.`;
  return {
    exit: answers.length > 0 ? 'fine' : 'no',
    json: { plugin: root, agents: answers.map(({ json }) => json), skipped },
    text: [...answers.map(({ text }) => `${text}\n`), summary, ...describeSkipped(skipped)].join('\n'),
  };
}

export async function importPath(
  written: string,
  { name, into, at }: { name?: string; into?: string; at?: string },
): Promise<Answer> {
  const path = resolveFrom(process.cwd(), written);
  if (name !== undefined && into !== undefined)
    throw new Failure('usage', '--name is for a new copy, and --into for one that is here. Give only one.');
  const instructions = identifyInstructions(path);
  if (instructions) {
    const copy = copyInstructions(instructions, currentWorkspace(), { name, at });
    return into === undefined ? importCopy(path, copy) : importText(copy, into);
  }
  if (at !== undefined) throw new Failure('usage', '--at is for a CLAUDE.md, AGENTS.md or GEMINI.md. Leave it out.');
  if (!existsSync(path))
    throw new Failure(
      'usage',
      `There is no file ${path}. Name an agent's .md file, a skill's folder, or tests with --into.`,
    );
  if (into !== undefined) return importCases(path, into);
  const isPlugin = hasManifest(path) && !existsSync(join(path, SKILL_FILE));
  return isPlugin ? importPlugin(path, name) : importCopy(path, readCopy(path, name));
}
