// A case's `- ref:`, `- solution:` and `- hidden:` bullets.
import { oneLine } from '../workspace/text.ts';
import { type Bullet, leavesFolder } from './checks.ts';
import { blankPlaceholders } from './placeholder-syntax.ts';

const CASE_SETTINGS = ['ref', 'solution', 'hidden'] as const;
const SUITE_SETTINGS = ['repo', 'setup', 'setup-network', 'command-timeout', 'baseline'];

export type SettingName = (typeof CASE_SETTINGS)[number];

export interface CaseSettings {
  /** The commit at which it starts, in place of the suite's. */
  ref?: string;
  /** A commit that does the task. */
  solution?: string;
  /** Globs of the files that `run` checks never take from the agent. */
  hidden?: string[];
  /** Content by path, which only `run` checks get. */
  hiddenFiles?: Record<string, string>;
  /** Where each bullet is first written. */
  settingLines?: Partial<Record<SettingName, number>>;
}

const SETTING = new RegExp(`^(${[...CASE_SETTINGS, ...SUITE_SETTINGS].join('|')}) ?: ?(.*)$`, 'i');
/** A comma in quotes or braces is part of the glob. */
const LIST_ITEM = /(?:`[^`]*`|"[^"]*"|\{[^{}]*\}|[^,])+/g;

const unquote = (text: string): string => text.trim().replace(/^([`"'])(.*)\1$/, '$2');

export function listCommitNames(cases: CaseSettings[]): string[] {
  return cases.flatMap(({ ref, solution }) => [ref, solution]).filter((name) => name !== undefined);
}

/** All of the settings that may hold a placeholder. */
export function listSettingTexts({ ref = '', solution = '', hidden = [], hiddenFiles = {} }: CaseSettings): string[] {
  return [ref, solution, ...hidden, ...Object.entries(hiddenFiles).flat()];
}

export const isSetting = ({ raw }: Bullet): boolean => SETTING.test(oneLine(raw));

/** Where a line that is no bullet should go, if it reads like a setting. "Solution: add a guard" is prose. */
export function findSettingHome(words: string): 'case' | 'front matter' | undefined {
  const [, name = '', value = ''] = SETTING.exec(words) ?? [];
  if (!name) return undefined;
  const isOfSuite = SUITE_SETTINGS.includes(name.toLowerCase());
  const isProse = name !== name.toLowerCase() && (isOfSuite || !/^\S*[^\s.]$/.test(value));
  if (isProse) return undefined;
  return isOfSuite ? 'front matter' : 'case';
}

function addGlobs(settings: CaseSettings, value: string): string | undefined {
  const globs = (value.replace(/^\[(.*)\]$/, '$1').match(LIST_ITEM) ?? []).map(unquote).filter(Boolean);
  if (globs.length === 0) return 'This names no files. Write a glob, as in `- hidden: test/**`.';
  for (const glob of globs) {
    if (leavesFolder(glob)) return `\`${glob}\` is not in the trial's folder. Use a relative path without "..".`;
    if (settings.hidden?.includes(glob)) return `\`${glob}\` is already hidden. Remove one.`;
    settings.hidden = [...(settings.hidden ?? []), glob];
  }
  return undefined;
}

function setCommit(settings: CaseSettings, name: 'ref' | 'solution', value: string): string | undefined {
  if (settings[name]) return `There is already a \`${name}:\`. Remove one, or add a \`## Case <id>\` heading.`;
  if (!/^\S+$/.test(blankPlaceholders(value))) return `\`${name}:\` takes the id of one commit, and nothing else.`;
  settings[name] = value;
  return undefined;
}

/** Takes a bullet for which `isSetting` holds. Gives its fault, if it has one. */
export function addSetting(settings: CaseSettings, { raw, line }: Bullet, isAfterTurn: boolean): string | undefined {
  const [, written = '', value = ''] = SETTING.exec(oneLine(raw)) ?? [];
  const name = CASE_SETTINGS.find((candidate) => candidate === written.toLowerCase());
  if (!name) return `\`${written}:\` applies to the whole suite. Move it to the front matter, without the hyphen.`;
  if (isAfterTurn) return `\`${name}:\` applies to the whole case. Move it above the first turn.`;
  const fault = name === 'hidden' ? addGlobs(settings, value) : setCommit(settings, name, unquote(value));
  if (!fault) settings.settingLines = { [name]: line, ...settings.settingLines };
  return fault;
}
