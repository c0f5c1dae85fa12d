import { definitionOf } from '../tests/support/greeter.ts';
import { bareNode, inTurns, node, ratio } from './measure.ts';

const BODY = 'Read the [guide](guide.md) first.\n\n- A rule that fills most of a line, with `code` in it.\n'.repeat(40);

export default async function* (box) {
  for (let index = 0; index < 1000; index++) {
    const words = Array.from({ length: 12 }, (_, word) => `topic${(index * 31 + word * word * 17) % 400}`);
    const keys = { description: `Use when the user needs a review of ${words.join(' ')}.`, tools: 'Read, Grep' };
    const path = index % 4 ? `agents/a${index}.md` : `skills/a${index}/SKILL.md`;
    // One skill in ten has a dead link.
    if (index % 4 === 0 && index % 40) box.put(`../many/.claude/skills/a${index}/guide.md`, 'A guide.');
    box.put(`../many/.claude/${path}`, definitionOf(`a${index}`, keys, BODY));
  }
  const check = ({ stdout }) => stdout.includes('750 agents and 250 skills load');
  const [bare, audit] = await inTurns(9, bareNode(box), node(box, [box.bin, 'audit', '../many'], { check }));
  yield ratio('1,000 files of 4 KB / node -e 0', audit, bare, 25);
}
