// Writes a case so that the suite's parser reads back the same prompt, files and checks.
import { stringify } from 'yaml';
import { formatCheck, listLiteralTypes } from '../formats/checks.ts';
import type { Mock, Mocks } from '../formats/mocks.ts';
import type { Trigger } from '../formats/suite.ts';
import { oneLine } from '../workspace/text.ts';
import type { NewCheck } from './types.ts';

/** More backticks than any run of them in the text. */
function chooseFence(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

function formatLiteral(text: string): string {
  const fence = chooseFence(text, 1);
  const padding = /^[` ]|[` ]$/.test(text) && /[^ ]/.test(text) ? ' ' : '';
  return fence + padding + text + padding + fence;
}

export function formatBullet({ kind, args }: NewCheck): string {
  if (kind === 'expect' || kind === 'judge') return `- ${formatCheck({ kind, args })}`;
  const types = listLiteralTypes(kind);
  const marks = args.map((value, index) => (types[index] === 'count' ? value : String(index)));
  return `- ${formatCheck({ kind, args: marks }).replace(/`(\d)`/g, (_, index) => formatLiteral(args[index] ?? ''))}`;
}

export function formatQuote(prompt: string): string {
  return prompt
    .trim()
    .split(/\r\n?|\n/)
    .map((line) => (line ? `> ${line}` : '>'))
    .join('\n');
}

export function formatFile([path, content]: [string, string]): string {
  const fence = chooseFence(content, 3);
  return `${fence}text file=${/\s/.test(path) ? `"${path}"` : path}\n${content}${fence}`;
}

function formatMock([server, { tools }]: [string, Mock]): string {
  const text = stringify({ tools: tools.map(({ name, replies }) => ({ name, replies })) }, { lineWidth: 0 });
  const fence = chooseFence(text, 3);
  return `${fence}yaml mock=${server}\n${text}${fence}`;
}

/** Each file's content is empty or ends in a line break. The checks are the last lines, one to a line. */
export function formatCase(
  id: string,
  prompt: string,
  files: Record<string, string>,
  checks: NewCheck[],
  { isEdge = false, mocks = {} }: { isEdge?: boolean; mocks?: Mocks } = {},
): string {
  const blocks = [...Object.entries(files).map(formatFile), ...Object.entries(mocks).map(formatMock)];
  const parts = [`## Case ${id}`, ...(isEdge ? ['- kind: edge'] : []), ...blocks, formatQuote(prompt)];
  return `${[...parts, checks.map(formatBullet).join('\n')].join('\n\n')}\n`;
}

export function formatTriggers(triggers: Trigger[]): string {
  const lines = triggers.map(({ prompt, should }) => `- should${should ? '' : ' not'}: ${oneLine(prompt)}\n`);
  return `## Triggers\n\n${lines.join('')}`;
}
