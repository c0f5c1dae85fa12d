// A file that never reaches the model would be scored as the agent's mistake.
import { join } from 'node:path';
import type { Design, LoadedAgent } from '../agent/load.ts';
import { type FileGap, findFileGap } from '../backends/file-support.ts';
import { hasShell } from '../backends/sandbox.ts';
import { findStoredFile } from '../dataset/files/row-file.ts';
import { type FileFacts, inspectFile } from '../documents/read.ts';
import { error, type FileFinding, type Place, warning } from '../formats/finding.ts';
import { type FileContent, PAGE_LIMIT_BYTES } from '../formats/source.ts';
import { copyReadable, listDocs } from '../render/readable-docs.ts';
import { findForm } from '../workspace/forms.ts';
import { HOST_TITLES, type Host } from '../workspace/hosts.ts';
import { count } from '../workspace/text.ts';

interface Obstacle {
  isCertain: boolean;
  message: string;
}

function describeGap(host: Host, type: string, gap: FileGap): Obstacle {
  const title = HOST_TITLES[host];
  switch (gap.code) {
    case 'unsupported':
      return { isCertain: true, message: `${title} cannot read ${type} files. Use claude or gemini as the host.` };
    case 'too-large':
      return {
        isCertain: true,
        message: `${title} cannot read ${type} files over ${gap.megabytes} MB. Save a smaller copy.`,
      };
    case 'needs-poppler':
      return {
        isCertain: false,
        message: `${title} needs Poppler to read chosen pages of a PDF of over ${gap.pages} pages. Install it (poppler-utils, or \`brew install poppler\`).`,
      };
    case 'unmeasured':
      return {
        isCertain: false,
        message: `It is not known whether ${title} can read ${type} files. Try one before you trust a result.`,
      };
  }
}

export function listHostObstacles(hosts: Host[], facts: FileFacts): Obstacle[] {
  return hosts.flatMap((host) => {
    const gap = findFileGap(host, facts);
    return gap ? [describeGap(host, facts.type, gap)] : [];
  });
}

function listOmissions({ kind, omitted }: FileFacts): Obstacle[] {
  if (!omitted) return [];
  const message =
    kind === 'docx'
      ? 'The agent gets the text of a DOCX without its pictures. If they matter, save it as PDF.'
      : "The agent gets an e-mail's text without attached pictures, scans or spreadsheets. If they matter, save them as files of their own.";
  return [{ isCertain: false, message }];
}

function listDocObstacles({ brief, source }: LoadedAgent, file: FileContent): Obstacle[] {
  // The rule about large pages has refused it already.
  if (file.path.endsWith('.md') && file.content.length > PAGE_LIMIT_BYTES) return [];
  const facts = inspectFile(file.path, file.content);
  if (facts.problem) return [{ isCertain: true, message: facts.problem }];
  const obstacles = [...listHostObstacles(brief.hosts, facts), ...listOmissions(facts)];
  const copy = copyReadable(file);
  if (source.files.some(({ path }) => path === copy?.path))
    obstacles.push({ isCertain: true, message: `Its readable copy would replace ${copy?.path}. Rename one of them.` });
  const isOutOfReach = brief.hosts.includes('gemini') && brief.target === 'user' && findForm(brief).isSubagent;
  if (isOutOfReach && (facts.kind === 'image' || facts.kind === 'pdf'))
    obstacles.push({
      isCertain: true,
      message:
        'Gemini CLI reads nothing outside the project, so a user-level agent gets only text. Use `target: project`.',
    });
  return obstacles;
}

/** An agent with a shell may open any file through a script, so it only gets a warning. */
export function lintDocs(loaded: LoadedAgent): FileFinding[] {
  return listDocs(loaded.source).flatMap((file) => {
    const place = { file: join(loaded.agent.dir, file.path), line: 1 };
    return listDocObstacles(loaded, file).map(({ isCertain, message }) => {
      if (!isCertain) return warning(place, 'file-in-part', message);
      return hasShell(loaded.brief.tools)
        ? warning(place, 'doc-needs-script', `${message} If a script reads it, move it to scripts/.`)
        : error(place, 'unreadable-doc', message);
    });
  });
}

/** Counts rows and names none, since they may be held out. */
export function lintRowsReadable({ examples }: Pick<Design, 'examples'>, hosts: Host[], place: Place): FileFinding[] {
  if (!examples?.files) return [];
  const found = new Map<string, Obstacle & { rows: number }>();
  for (const row of [...examples.practice, ...examples.heldOut]) {
    const facts = findStoredFile(row, examples.files)?.facts;
    for (const obstacle of facts ? [...listHostObstacles(hosts, facts), ...listOmissions(facts)] : [])
      found.set(obstacle.message, { ...obstacle, rows: (found.get(obstacle.message)?.rows ?? 0) + 1 });
  }
  return [...found.values()].map(({ isCertain, message, rows }) => {
    const text = `In ${count(rows, 'row')}: ${message}`;
    return isCertain ? error(place, 'host-cannot-read', text) : warning(place, 'file-in-part', text);
  });
}
