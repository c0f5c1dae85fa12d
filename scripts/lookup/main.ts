// Installed with an agent: prints the past rows that are nearest to the text on stdin.
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { formatMatches } from './format.ts';
import { openLookupFolder } from './search.ts';

const lookup = openLookupFolder(dirname(String(process.argv[1])));
console.log(formatMatches(lookup.search(readFileSync(0, 'utf8'))));
