import { type FileFinding, warning } from './finding.ts';
import type { Block } from './markdown.ts';

const NAMES_TURN = /\b(?:turns?|follow\w*|then|user)\b/i;
const NAMES_GATE = /\bgates?\b|\b(?:all|every) cases?\b/i;

const NO_CASE =
  'This starts no case, so what follows is another turn of the case above. Write `## Case <id>`, or "Turn 2" if that is meant.';
const NO_GATE = 'This starts no gate, so what follows checks only the turn above. Write `## Gate <id>`.';

const isKind = (block: Block): boolean => block.type === 'bullet' && /^kind\s*:/i.test(block.raw);

/** A heading, a line in bold or a `kind:`, any of which may have been meant to start a section. */
function findTitle(block: Block): string | undefined {
  if (block.type === 'heading') return block.text;
  if (block.type === 'paragraph') return /^\*\*([^*]+)\*\*:?$/.exec(block.raw)?.[1];
  return isKind(block) ? 'kind' : undefined;
}

/** Titles such as "### Late refund" and "**Gates**" that come after a case's checks, and so stay in that case. */
export function findFalseStarts(file: string, blocks: Block[]): FileFinding[] {
  const findings: FileFinding[] = [];
  let isInCase = false;
  let isAfterCheck = false;
  let titles: { line: number; text: string }[] = [];
  for (const block of blocks) {
    const text = findTitle(block);
    if (block.type === 'heading' && block.depth === 2) {
      isInCase = /^(?:case|examples)\b/i.test(block.text);
      [isAfterCheck, titles] = [false, []];
    } else if (text !== undefined) {
      if (isInCase && isAfterCheck) titles.push({ line: block.line, text });
    } else if (block.type === 'quote' || block.type === 'bullet') {
      const isTurn = block.type === 'quote';
      const title = titles.find(({ text }) => (isTurn ? !NAMES_TURN.test(text) : NAMES_GATE.test(text)));
      if (title) findings.push(warning({ file, line: title.line }, 'section', isTurn ? NO_CASE : NO_GATE));
      [isAfterCheck, titles] = [!isTurn, []];
    }
  }
  return findings;
}
