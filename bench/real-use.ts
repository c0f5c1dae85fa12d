import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { read } from '../tests/support/conversation.ts';
import { PROMPT, passGreeter, succeed, UNSCORED } from '../tests/support/greeter.ts';
import { claudeRows, putClaudeRecord, putClaudeSubagent, systemPrompt } from '../tests/support/records.ts';
import { inTurns, node, ratio } from './measure.ts';

const RECORDS = 1000;
const CALLS = Array.from({ length: 20 }, () => ({ ...read('notes.md'), output: 'A line of a file.\n'.repeat(250) }));
const PARSE_ALL = `const fs = require('fs');
for (const name of fs.readdirSync(process.argv[1]).filter((name) => name.endsWith('.jsonl')))
  for (const line of fs.readFileSync(process.argv[1] + '/' + name, 'utf8').split('\\n')) if (line) JSON.parse(line);`;

export default async function* (box) {
  await passGreeter(box, { suite: { ...UNSCORED, more: '## Gate polite\n\n- reply lacks `Go away`\n' } });
  await succeed(box, 'deliver greeter');
  const claude = join(box.home, '.claude');
  const turn = { prompt: 'Greet Zoe.', reply: 'Hello.' };
  for (let index = 0; index < RECORDS; index++) {
    const session = `session-${index}`;
    putClaudeRecord(claude, claudeRows(box.workspace, [{ ...turn, calls: CALLS }]), session);
    const own = claudeRows(box.workspace, [{ ...turn, loaded: [systemPrompt(PROMPT)] }]);
    if (index % 5 === 0) putClaudeSubagent(claude, own, { session, agentType: 'greeter' });
  }
  const check = ({ stdout }) => stdout.includes('200 runs');
  const again = node(box, [box.bin, 'review', 'greeter', '--real', '--no-page'], { check });
  const first = () => {
    rmSync(join(box.home, '.local/state/agentspawn/real'), { recursive: true, force: true });
    return again();
  };
  const parse = node(box, ['-e', PARSE_ALL, join(claude, 'projects/any')]);
  const [yardstick, cold, warm] = await inTurns(5, parse, first, again);
  yield ratio('1,000 records of 100 KB / parsing their lines', cold, yardstick, 8);
  yield ratio('the same again / the first time', warm, cold, 0.6);
}
