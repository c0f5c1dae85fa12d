import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskSecrets } from '../../scripts/upkeep/secrets.ts';
import { holds } from '../support/property.ts';

// Made up, and put together here so that no scanner takes them for real.
const FILL = 'a1B2'.repeat(9);

test.for([
  [`Use sk-ant-${FILL}.`, 'Use [masked api-key].'],
  [`AKIA${'A1'.repeat(8)} and ghp_${FILL}`, '[masked api-key] and [masked token]'],
  [`-H "Authorization: Bearer ${FILL}"`, '-H "Authorization: Bearer [masked token]"'],
  ['postgres://app:hunter2@db/shop', 'postgres://app:[masked password]@db/shop'],
  ['DB_PASSWORD=hunter2 npm start', 'DB_PASSWORD=[masked secret] npm start'],
  ['{"api_key": "two words"}', '{"api_key": "[masked secret]"}'],
  [`TOKEN=ghp_${FILL}`, 'TOKEN=[masked token]'],
  [
    `Before\n-----BEGIN RSA PRIVATE KEY-----\n${FILL}\n-----END RSA PRIVATE KEY-----\nAfter`,
    'Before\n[masked private-key]\nAfter',
  ],
])('%j is masked', ([text, masked]) => {
  expect(maskSecrets(text).text).toBe(masked);
});

test.for([
  'The token: expired yesterday',
  'const token = lexer.next();',
  'TOKEN=$TOKEN',
  'A risk-assessment-of-the-plan',
  'Bearer authentication',
  'http://localhost:3000/a@b',
  `commit ${'9f'.repeat(20)}`,
])('%j is left alone', (text) => {
  expect(maskSecrets(text)).toEqual({ text, masks: [] });
});

test('a key is masked wherever it stands', () => {
  holds(fc.tuple(fc.string(), fc.string()), ([before, after]) => {
    expect(maskSecrets(`${before} sk-${FILL} ${after}`).text).not.toContain(FILL);
  });
});
