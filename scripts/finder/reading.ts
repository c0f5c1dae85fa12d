// Recognises a shell line that does nothing but read the agent's own files. Any doubt leaves it to the user.
import { isAbsolute, resolve } from 'node:path';
import { locateOwnFile, type Places, staysInside } from './own-files.ts';

/** A pipe, or a word that the shell takes as it stands, apart from `*`. */
const TOKEN = /\||(?:[\w./=:,+@%*-]|'[^']*'|"[^"$`\\]*")+/g;

/** Programs that only read, with those of their arguments that name no file. */
const READERS = new Map([
  ['cat', /^-n$/],
  ['head', /^(-[nc]?\d*|\d+)$/],
  ['tail', /^(-[nc]?\d*|\d+)$/],
  ['wc', /^-[lwc]+$/],
  ['ls', /^-[la1R]+$/],
  ['find', /^(-i?name|-type|-maxdepth|[fd]|\d+|\*[\w.*-]*)$/],
  ['grep', /^-([cEFhHilnorvw]+|[ABC]\d+)$/],
]);

function readsOwnFiles([name = '', ...words]: string[], isPiped: boolean, places: Places): boolean {
  const operands = words.filter((word) => !READERS.get(name)?.test(word));
  const files = name === 'grep' && /^[^-]/.test(operands[0] ?? '') ? operands.slice(1) : operands;
  const isOwn = (file: string): boolean =>
    isAbsolute(file) && staysInside(file) && locateOwnFile(file, places) === resolve(file);
  // With no file, `grep -r`, `find` and `ls` would read the working folder.
  const readsPipe = isPiped && !['find', 'ls'].includes(name) && !words.some((word) => /^-\w*r/.test(word));
  return READERS.has(name) && files.every(isOwn) && (files.length > 0 || readsPipe);
}

export function onlyReadsOwnFiles(line: string, places: Places): boolean {
  if (/[^ ]/.test(line.replace(TOKEN, ''))) return false;
  const pipeline: string[][] = [[]];
  for (const token of line.match(TOKEN) ?? []) {
    if (token === '|') pipeline.push([]);
    else pipeline.at(-1)?.push(token.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'));
  }
  return pipeline.every((words, index) => readsOwnFiles(words, index > 0, places));
}
