// npm run demo: one example through all seven phases, in the real Claude Code, with a scripted model.
import { copyFileSync, mkdirSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { styleText } from 'node:util';
import { bash, converse, delegate, edit, read, skill, write } from '../tests/support/conversation.ts';
import { answersOf, filesOf } from '../tests/support/examples.ts';
import { buildProgram } from '../tests/support/pack.ts';
import { openSandbox } from '../tests/support/sandbox.ts';

const NAME = 'commit-message';
const DIR = `generated-agents/${NAME}`;
const SKILL = 'skills/write-message/SKILL.md';
const SCRIPTED = `The model is SCRIPTED: its words, the agent's answers and the grades were all written in advance.
Claude Code, the hooks, the trials and the install are real. Nothing here shows that an agent is good.`;

const paint = (style, text) => (process.stdout.hasColors?.() ? styleText(style, text) : text);
const heading = (text) => console.log(`\n${paint('bold', `── ${text}`)}`);

buildProgram();
const box = await openSandbox({ pack: true });
process.on('SIGINT', () => box.close().then(() => process.exit(130)));

function show(who, text) {
  const lines = text.replaceAll(`${box.workspace}/`, '').replaceAll(box.home, '~').trim().split('\n');
  console.log(`${paint('cyan', who.padEnd(12))}${lines.join(`\n${' '.repeat(12)}`)}`);
}

/** Shows the real text of a turn, and stops the demo if the product did something else than it claims. */
function showResult(who, turn, start) {
  const result = turn.results.find((text) => text.includes(start));
  if (!result) throw new Error(`The demo expected "${start}", and got:\n${turn.results.join('\n')}`);
  show(who, result.slice(result.lastIndexOf('\n', result.indexOf(start)) + 1));
}

const chat = converse(box);
async function say(prompt, steps, { inSubagent = [], narrate = (_turn) => undefined } = {}) {
  show('you', prompt);
  const turn = await chat.say(prompt, steps, inSubagent);
  narrate(turn);
  if (turn.shown) show('agentspawn', turn.shown.replace(/^.* says: /gm, ''));
  return turn;
}

const { notes, design, source } = filesOf(NAME);
const at = (path) => box.path(`${DIR}/${path}`);
const writes = (files) => files.flatMap(([path, text]) => [read(at(path)), write(at(path), text)]);
const note = (name) => writes(notes.filter(([path]) => path.includes(name)));
const validating = { inSubagent: [bash(`agentspawn validate ${NAME}`, { timeout: 600_000 })] };

// The first draft of the skill lacks one line of its template, and without it the scripted agent forgets a warning.
const [slot] = /^ +Breaking: <.*\n/m.exec(source.find(([path]) => path === SKILL)[1]);
const draft = source.map(([path, text]) => [path, text.replace(slot, '')]);
const careful = answersOf(NAME);
const careless = answersOf(NAME, { 'renamed-flag': [['Rename --dry to --dry-run']] });
box.model.respond = (request) => (request.raw.includes(slot.trim()) ? careful : careless)(request);

try {
  console.log(SCRIPTED);
  heading('1 classify, 2 interview');
  const asked = await say('I keep writing poor commit messages. Can you make me an agent for them?', [
    skill('classify'),
    bash(`agentspawn new ${NAME}`),
    ...note('classification'),
    skill('interview'),
    "I'd build a Tier 1 creative agent, for all your projects. Show me a message that you love, and one that you hate.",
  ]);
  showResult('agentspawn', asked, 'Created in');
  show('claude', asked.reply);

  heading('3 research, 4 design, and a shortcut that is refused');
  const designing = [
    ...note('interview'),
    skill('research'),
    ...note('research'),
    write(at('agent.md'), 'You write commit messages.\n'),
    bash(`echo "You write commit messages." > ${DIR}/agent.md`),
    skill('design'),
    ...writes(design),
    bash(`agentspawn lint ${NAME}`),
    `The brief and six cases are written. Type /build ${NAME} to approve them.`,
  ];
  const narrate = (turn) => {
    show('claude', '(writes agent.md before any approval)');
    showResult('agentspawn', turn, 'cannot be edited yet');
    show('claude', '(tries again, through the shell)');
  };
  const designed = await say('Love: "Round tax per line". Hate: "fix: Improved tax logic".', designing, { narrate });
  show('claude', designed.reply);

  heading('5 build, 6 validate: an eval fails');
  const built = await say(`/build ${NAME}`, [...writes(draft), skill('validate'), delegate('evaluator')], validating);
  showResult('evaluator', built, `${NAME}: no-ship`);
  const report = join(mkdtempSync(join(tmpdir(), 'agentspawn-demo-')), 'report.html');
  copyFileSync(at('.agentspawn/reports/claude.html'), report);
  const early = await say(`/deliver ${NAME}`, []);
  if (early.requests.length > 0) throw new Error('A failing agent got past /deliver.');

  heading('The fix goes into the agent, not into the test');
  const fixing = [read(at(SKILL)), edit(at(SKILL), '\n\n## Good', `\n${slot}\n## Good`), delegate('evaluator')];
  const fixed = await say('Fix it.', fixing, validating);
  show('claude', `(adds to the skill's template) ${slot.trim()}`);
  showResult('evaluator', fixed, `${NAME}: ship`);

  heading('7 deliver');
  showResult('agentspawn', await say(`/deliver ${NAME}`, [bash(`agentspawn deliver ${NAME}`)]), 'Delivered');

  heading('In use, in another folder');
  mkdirSync(box.path('../project'));
  const used = await converse(box, { cwd: box.path('../project') }).say('A commit message, please.', [delegate(NAME)]);
  const { system } = used.requests.find((request) => request.inSubagent);
  show('the model', `was sent: "${/You write commit messages.*?\./.exec(system)[0]}"`);
  console.log(`\n${SCRIPTED}\nThe scratch folder is removed. The report of the failed run is kept: ${report}`);
} finally {
  await box.close();
}
