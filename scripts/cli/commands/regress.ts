import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { readBrief } from '../../formats/brief.ts';
import { readPluginName } from '../../formats/plugin.ts';
import { describeGap, describeMasks } from '../../report/regression.ts';
import { type Episode, readEpisodes } from '../../upkeep/record.ts';
import { addCase, draftCase } from '../../upkeep/regression.ts';
import { maskSecrets } from '../../upkeep/secrets.ts';
import { recoverStartingPoint, type StartingPoint } from '../../upkeep/starting-point.ts';
import { type Agent, SUITE } from '../../workspace/agent.ts';
import { Failure } from '../../workspace/failure.ts';
import { shortPath } from '../../workspace/paths.ts';
import { bullets, clip } from '../../workspace/text.ts';
import { findAgent } from '../agents.ts';
import type { Answer } from '../answer.ts';

interface Options {
  prompt?: string;
  from?: string;
  turn?: number;
  judge?: string[];
  check?: string[];
  id?: string;
  dryRun?: boolean;
}

async function readEpisode(
  agent: Agent,
  { prompt, from, turn }: Options,
): Promise<Episode & { start: StartingPoint; origin?: string }> {
  if ((prompt === undefined) === (from === undefined))
    throw new Failure('usage', 'Give either --prompt <text> or --from <conversation>.');
  if (from === undefined) {
    const prompts = [prompt === '-' ? await text(process.stdin) : (prompt ?? '')];
    return { prompts, reply: '', start: { files: {}, gaps: [] } };
  }
  const plugin = readPluginName(agent, readBrief(agent).value?.plugin).value;
  const { file, episodes } = readEpisodes(from, agent.name, plugin);
  const { length } = episodes;
  const episode = episodes[(turn ?? length) - 1];
  if (!episode) throw new Failure('usage', `${file} has no turn ${turn}. Give --turn a number from 1 to ${length}.`);
  const start = recoverStartingPoint(agent, file, episode.occasion);
  return { ...episode, start, origin: `From turn ${turn ?? length} of ${length} in ${file}.` };
}

export async function regress(name: string, options: Options): Promise<Answer> {
  const agent = findAgent(name);
  const { judge = [], check = [], dryRun } = options;
  const checks = [...judge.map((statement) => `judge: ${statement}`), ...check];
  const { prompts, reply: said, start, origin } = await readEpisode(agent, options);
  if (checks.length === 0 && !dryRun)
    throw new Failure(
      'usage',
      'A case needs a check that the mistake fails. Add --judge "<what a right answer does>", or --check. --dry-run shows the turn first.',
    );

  const file = join(agent.dir, SUITE);
  const draft = await (dryRun ? draftCase : addCase)(agent, { prompts, checks, start }, options.id);
  const reply = clip(maskSecrets(said).text, 2000);
  const paragraphs = [
    `${dryRun ? 'This would be added' : 'Added'} to ${shortPath(file)}:`,
    draft.text.trim(),
    origin && `${origin} The reply, which is not stored, was:\n${reply.replace(/^/gm, '    ')}`,
    start.gaps.length > 0 && `The case may differ from what the agent met:\n${bullets(start.gaps.map(describeGap))}`,
    describeMasks(draft.masks),
    !dryRun && `Next, see it fail: \`agentspawn validate ${agent.name} --case ${draft.id} --trials 3\`.`,
  ];
  return {
    json: {
      name: agent.name,
      id: draft.id,
      file,
      added: !dryRun,
      case: draft.text,
      masked: draft.masks,
      reply,
      ref: start.ref ?? null,
      files: Object.keys(start.files),
      gaps: start.gaps,
    },
    text: paragraphs.filter(Boolean).join('\n\n'),
  };
}
