import { expect, test } from 'vitest';
import { TESTS } from '../../scripts/evals/checks.ts';

test.for([
  ['NFC', 'NFD'],
  ['NFD', 'NFC'],
])('a reply in %s holds the same word typed in %s', ([said, typed]) => {
  const scene = { turn: { reply: 'Un café.'.normalize(said), texts: [] } };
  const results = ['reply-contains', 'reply-matches', 'reply-lacks'].map((kind) =>
    TESTS[kind](scene, 'café'.normalize(typed)),
  );
  expect(results).toEqual([undefined, undefined, 'The agent said it.']);
});
