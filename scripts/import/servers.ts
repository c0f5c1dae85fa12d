// A plugin's server `jira` is `plugin_acme_jira` in a tool's name. Imported checks and mocks agree on one of the two.
import type { Mocks } from '../formats/mocks.ts';
import { type ForeignSuite, type ForeignTest, isSkipped, type NewCheck } from './types.ts';

const SERVER = /(?<=\bmcp__)(?:(?!__)[\w-])+/g;

const isLongFor = (long: string, short: string): boolean => long.startsWith('plugin_') && long.endsWith(`_${short}`);

export const listServersIn = (text: string): string[] => text.match(SERVER) ?? [];

/** `known` are the names that the agent's brief and mocks use already, which win. */
export function renameServers(suite: ForeignSuite, known: string[]): ForeignSuite {
  const tests = suite.tests.filter((test): test is ForeignTest => !isSkipped(test));
  const checks = tests.flatMap(({ assertions }) => assertions.flatMap((item) => (isSkipped(item) ? [] : item.checks)));
  const checked = listServersIn(checks.flatMap(({ args }) => args).join(' '));
  const rename = (name: string): string =>
    known.find((other) => other === name) ??
    known.find((other) => isLongFor(other, name) || isLongFor(name, other)) ??
    checked.find((other) => isLongFor(other, name)) ??
    name;
  const renameMocks = (mocks: Mocks = {}): Mocks =>
    Object.fromEntries(Object.entries(mocks).map(([server, mock]) => [rename(server), mock]));
  const renameCheck = (check: NewCheck): NewCheck =>
    check.kind.startsWith('reply') || check.kind.startsWith('file')
      ? check
      : { ...check, args: check.args.map((text) => text.replace(SERVER, rename)) };
  const renameTest = (test: ForeignTest): ForeignTest => ({
    ...test,
    mocks: renameMocks(test.mocks),
    assertions: test.assertions.map((item) =>
      isSkipped(item) ? item : { ...item, checks: item.checks.map(renameCheck) },
    ),
  });
  return {
    ...suite,
    mocks: renameMocks(suite.mocks),
    tests: suite.tests.map((test) => (isSkipped(test) ? test : renameTest(test))),
  };
}
