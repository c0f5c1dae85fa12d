// A label that is a list, such as `["billing","returns"]`, means any of its members.

const MEMBER = /"(?:[^"\\]|\\.)*"|[^\s,[\]]+/g;

/** Nothing for a cell that is no JSON list of plain values. A number keeps its digits, and a blank is no member. */
export function parseLabelList(cell: string): string[] | undefined {
  if (!cell.startsWith('[')) return undefined;
  try {
    if ((JSON.parse(cell) as unknown[]).some((member) => member !== null && typeof member === 'object'))
      return undefined;
  } catch {
    return undefined;
  }
  const members = (cell.match(MEMBER) ?? [])
    .filter((text) => text !== 'null')
    .map((text) => (text.startsWith('"') ? (JSON.parse(text) as string).trim() : text));
  return [...new Set(members)].filter(Boolean);
}

/** The values that a label's cell accepts. */
export function listMembers(cell: string): string[] {
  const members = parseLabelList(cell);
  if (!members) return [cell];
  return members.length > 0 ? members : [''];
}

/** For a judge or a person to read. */
export function describeChoice(members: string[]): string {
  return members.length > 1
    ? `any one of ${members.map((member) => JSON.stringify(member)).join(' or ')}`
    : members.join();
}

/** Every way to take one value from each list. */
export function combine<T>(lists: T[][]): T[][] {
  return lists.reduce<T[][]>((ways, list) => ways.flatMap((way) => list.map((value) => [...way, value])), [[]]);
}

/** The columns and cells of an answer that has several labels, and so is a JSON object. Nothing for any other. */
export function splitAnswer(answer: string): [string, string][] | undefined {
  if (!answer.startsWith('{"')) return undefined;
  try {
    const cells = Object.entries<string>(JSON.parse(answer));
    return cells.length > 1 && cells.every(([, cell]) => typeof cell === 'string') ? cells : undefined;
  } catch {
    return undefined;
  }
}

/** The texts that a reply with this answer holds. */
export function listAnswerValues(answer: string): string[] {
  return (splitAnswer(answer)?.map(([, cell]) => cell) ?? [answer]).filter(Boolean);
}
