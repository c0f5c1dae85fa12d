import { type Mock, type Mocks, overrideReplies } from './mocks.ts';

function mergeMock(first: Mock, second: Mock): Mock {
  const isNew = ({ name }: Mock['tools'][number]): boolean => first.tools.every((tool) => tool.name !== name);
  const shared = first.tools.map((tool) => ({
    ...tool,
    replies: second.tools.find(({ name }) => name === tool.name)?.replies ?? [],
  }));
  return overrideReplies({ ...first, tools: [...shared, ...second.tools.filter(isNew)] }, first);
}

/** A conversation has one server of each name. It gets the tools of every mock, and tries the replies in this order. */
export function mergeMocks(all: (Mocks | undefined)[]): Mocks | undefined {
  const merged = new Map<string, Mock>();
  for (const [server, mock] of all.flatMap((mocks) => Object.entries(mocks ?? {}))) {
    const earlier = merged.get(server);
    merged.set(server, earlier ? mergeMock(earlier, mock) : mock);
  }
  return all.some(Boolean) ? Object.fromEntries(merged) : undefined;
}
