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
  return members?.length ? members : [cell];
}

/** Every way to take one value from each list. */
export function combine<T>(lists: T[][]): T[][] {
  return lists.reduce<T[][]>((ways, list) => ways.flatMap((way) => list.map((value) => [...way, value])), [[]]);
}
