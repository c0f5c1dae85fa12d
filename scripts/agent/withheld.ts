// The files of a suite's repository that no trial gets.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Examples, HELD_OUT, PRACTICE } from '../dataset/examples.ts';
import { parseFrontMatter } from '../formats/front-matter.ts';
import { hashBlob, nameObjectFormat, queryGit, readBlobs, type Snapshot } from '../formats/git.ts';
import { type Agent, SUITE } from '../workspace/agent.ts';
import { ifPresent } from '../workspace/files.ts';
import { AGENTS_FOLDER, PROGRAM_FOLDER } from '../workspace/paths.ts';

const HOST_FOLDER = String.raw`(^|/)\.(claude|codex|gemini|cursor)`;
const TABLES = ['csv', 'tsv', 'jsonl', 'ndjson'].map((extension) => `:(icase)*.${extension}`);
/** A shorter text could be in any table by chance. */
const SHORTEST_TELLING_TEXT = 20;

/** The name in a subagent's front matter counts, whatever its file is called. */
function readSubagentNames({ dir, files }: Snapshot): [string, string][] {
  const isSubagent = new RegExp(`${HOST_FOLDER}/agents/.+\\.md$`);
  const found = [...files].filter(([path, { kind }]) => isSubagent.test(path) && kind !== 'submodule');
  const texts = readBlobs(
    dir,
    found.map(([, { id }]) => id),
  );
  return found.map(([path], index) => [path, String(parseFrontMatter(path, String(texts[index])).value?.data.name)]);
}

/** An installed copy of the agent, with its skills and files. The skills of `NAME-other` are that agent's. */
export function listInstalledFiles({ name }: Agent, repository: Snapshot): string[] {
  const subagents = readSubagentNames(repository);
  const longer = subagents.map(([, other]) => other).filter((other) => other.startsWith(`${name}-`));
  const isOwn = new RegExp(`${HOST_FOLDER}/(agents/${name}\\.(md|toml)$|agent-files/${name}/|skills/${name}-)`);
  return [
    ...subagents.filter(([, other]) => other === name).map(([path]) => path),
    ...[...repository.files.keys()].filter(
      (path) => isOwn.test(path) && !longer.some((other) => path.includes(`/skills/${other}-`)),
    ),
  ];
}

/** Tables that quote a held-out input, such as the one that was split. Quotes and line ends vary by format. */
function listTablesWithRows({ dir, commit }: Snapshot, { heldOut, input }: Examples): string[] {
  const texts = heldOut.flatMap((row) => {
    const [longest = ''] = (row[input] ?? '').split(/["\\\r\n\t]/).sort((a, b) => b.length - a.length);
    return longest.length >= SHORTEST_TELLING_TEXT ? longest.slice(0, 100).replace(/\p{Surrogate}$/u, '') : [];
  });
  if (texts.length === 0) return [];
  const args = ['grep', '--no-color', '-l', '-z', '-F', '-f', '-', commit, '--', ...TABLES];
  const names = String(queryGit(dir, args, texts.join('\n')) ?? '').split('\0');
  return names.filter(Boolean).map((name) => name.slice(commit.length + 1));
}

/** Where a trial could look up its answers: the agent's own folder, any suite, and copies under another name. */
export function listAnswerFiles(agent: Agent, repository: Snapshot, examples?: Examples): string[] {
  const paths = [...repository.files.keys()];
  const folders = paths.flatMap((path) => {
    const marker = [SUITE, HELD_OUT].find((name) => `/${path}`.endsWith(`/${name}`));
    return marker ? ['evals/', `${PROGRAM_FOLDER}/`].map((folder) => path.slice(0, -marker.length) + folder) : [];
  });
  const copies = [SUITE, HELD_OUT, PRACTICE].flatMap((path) => {
    const content = ifPresent(() => readFileSync(join(agent.dir, path)));
    return content ? hashBlob(content, nameObjectFormat(repository.commit)) : [];
  });
  const tables = examples ? listTablesWithRows(repository, examples) : [];
  return paths.filter(
    (path) =>
      `/${path}`.includes(`/${AGENTS_FOLDER}/${agent.name}/`) ||
      folders.some((folder) => path.startsWith(folder)) ||
      copies.includes(repository.files.get(path)?.id ?? '') ||
      tables.includes(path),
  );
}
