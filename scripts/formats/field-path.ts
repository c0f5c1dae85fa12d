/** The keys and indexes of a path such as `items[0].name`. Nothing, if it is not written like one. */
export function parseFieldPath(path: string): (string | number)[] | undefined {
  if (!/^(?:[^.[\]]+|\[\d+\])(?:\.[^.[\]]+|\[\d+\])*$/.test(path)) return undefined;
  return [...path.matchAll(/\[(\d+)\]|[^.[\]]+/g)].map(([key, index]) => (index === undefined ? key : Number(index)));
}
