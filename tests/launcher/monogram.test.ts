import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pickColour, pickInitials } from '../../scripts/launcher/monogram.ts';
import { holds } from '../support/property.ts';

test.for([
  ['AgentSpawn', 'AS'],
  ['support-desk two', 'SD'],
  ["Tom's & Jerry", 'TJ'],
  ['CI triage', 'CT'],
  ['Über Łódź'.normalize('NFD'), 'ÜŁ'],
  ['Đặng Ấn', 'ĐA'],
  ['日本語', '>_'],
])('the initials of %s are %s', ([name, initials]) => {
  expect(pickInitials(name)).toBe(initials);
});

test("white letters meet WCAG's level AA on every name's colour", () => {
  const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  holds(
    fc.string(),
    (name) => {
      const [red, green, blue] = pickColour(name)
        .match(/\d+/g)
        .map((value) => linear(value / 255));
      expect(1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)).toBeGreaterThanOrEqual(4.5);
    },
    1000,
  );
});
