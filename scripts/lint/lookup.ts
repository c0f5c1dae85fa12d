import { join } from 'node:path';
import type { Design } from '../agent/load.ts';
import { PRACTICE } from '../dataset/examples.ts';
import { selectPastRows } from '../dataset/past-work.ts';
import { listKnownLabels } from '../dataset/rows.ts';
import { describeStrayLabels, findStrayLabels } from '../dataset/stray-labels.ts';
import { error, type FileFinding, type Place, warning } from '../formats/finding.ts';
import type { Agent } from '../workspace/agent.ts';
import { count } from '../workspace/text.ts';

/** With fewer, most of the rows that a task is shown have nothing to do with it. */
const ROWS_FOR_EACH_SHOWN = 4;
const ROWS_FOR_EACH_LABEL = 3;

function lintStrayLabels(agent: Agent, design: Partial<Design>): FileFinding[] {
  const stray = findStrayLabels(agent, design);
  if (!stray) return [];
  return [
    warning({ file: join(agent.dir, PRACTICE), line: stray.lines[0] ?? 1 }, 'stray-label', describeStrayLabels(stray)),
  ];
}

export function lintLookup(agent: Agent, { brief, examples }: Partial<Design>, place: Place): FileFinding[] {
  if (!brief?.lookup) return [];
  if (examples?.history)
    return [error(place, 'lookup', 'The rows are commits, which have no answer to look up. Remove `lookup`.')];
  if (examples?.files)
    return [
      error(
        place,
        'lookup',
        'The rows are files, and `lookup` finds past work by the words of a task. Remove `lookup`.',
      ),
    ];
  const { rows, withheld } = examples ? selectPastRows(examples) : { rows: [], withheld: 0 };
  if (!examples || rows.length === 0) {
    const message = `\`lookup\` has no practice rows to look up. Split a table with \`agentspawn examples ${brief.name} <table> --input <column> --label <column>\`, or remove \`lookup\`.`;
    return [error(place, 'lookup', message)];
  }
  const needed = Math.max(ROWS_FOR_EACH_SHOWN * brief.lookup, ROWS_FOR_EACH_LABEL * listKnownLabels(examples).length);
  const findings = [
    rows.length < needed &&
      `\`lookup\` has ${count(rows.length, 'different practice row')}, and is unlikely to help with fewer than ${needed}. Add rows, or measure it with \`agentspawn compare ${brief.name} --with without:lookup\`.`,
    examples.label === undefined &&
      'The rows have no label column, so `lookup` shows past tasks without their answers. Split a table with --label, or remove `lookup`.',
    withheld > 0 &&
      `\`lookup\` leaves out ${count(withheld, 'row')} of ${PRACTICE}, for repeating, resembling or sharing a group with a held-out row.`,
  ].flatMap((message) => (message ? warning(place, 'lookup', message) : []));
  return [...findings, ...lintStrayLabels(agent, { brief, examples })];
}
