// A report of each kind, from runs in memory. Each takes a function that opens a lab.
import { deliver, planDelivery } from '../../scripts/delivery/deliver.ts';
import { answerRows, examFiles, parseRow } from './exam.ts';
import { definitionOf, PROMPT } from './greeter.ts';

const HOSTILE = `</pre></script><script>document.title="taken"</script><img src="x.png" onerror="document.title=1">\u001b[2J${'x'.repeat(90)}`;
const RULE = 'Mind the billing rule.';

async function validate(lab, renderPage, options = {}) {
  const result = await lab.validate(options);
  return { ...result, lab, html: renderPage(result.run, 'agentspawn validate greeter') };
}

/** It is wrong on billing rows unless its prompt has the rule, and Haiku is cheap and slips now and then. */
function router(open, practice, body) {
  const lab = open({ files: { ...examFiles({ practice }), 'agent.md': definitionOf('greeter', {}, body) } });
  lab.respond = ({ prompt, instructions, variant }) => {
    const [row, isHaiku] = [parseRow(prompt), variant.model === 'haiku'];
    const isWrong = (row?.label === 'billing' && !instructions.includes(RULE)) || (isHaiku && row?.number % 19 === 1);
    return { reply: row ? (isWrong ? row.wrong : row.label) : 'ok', cost: isHaiku ? 0.002 : 0.01 };
  };
  return lab;
}

export const createPages = ({ renderPage, renderComparisonPage, renderTuningPage }) => ({
  exam(open) {
    const lab = open({ files: examFiles({ heldOut: 120, brief: { summary: 'Sends each message to its queue.' } }) });
    lab.respond = answerRows(({ number }, { label }) =>
      label === 'baseline' ? number % 7 > 1 : number % 20 !== 0 && number % 37 !== 2,
    );
    lab.approve();
    return validate(lab, renderPage, { baseline: true });
  },

  failures(open) {
    const more = [
      '## Case saves\n\n- kind: edge\n\n```text file=card.txt\nOld line\n```\n\n> Save a card.\n\n- judge: It is <b>kind</b> & "short".',
      '## Case dated\n\n> Greet by date.\n\n- reply matches `^\\d{4}-\\d\\d$`\n- reply contains `Breaking:`',
      '## Gate polite\n\n- reply lacks `Darn`\n',
    ].join('\n\n');
    const lab = open({ brief: { tools: ['Read', 'Write', 'Grep'], summary: HOSTILE }, suite: { more } });
    const saving = {
      reply: HOSTILE,
      files: { 'card.txt': `${HOSTILE}\n` },
      calls: [{ name: 'Read' }, { name: 'Write' }],
    };
    lab.respond = ({ prompt, variant }) => {
      if (prompt.includes('Save')) return saving;
      if (variant.label === 'baseline') return prompt.includes('two') ? 'Hi.' : 'ok';
      return prompt.includes('one') ? 'Darn, ok' : 'ok';
    };
    lab.judge = ({ prompt }) => (prompt.includes('Save a card.') ? { pass: false, quote: 'words nobody said' } : {});
    return validate(lab, renderPage, { baseline: true });
  },

  /** It shipped, and an edit made two cases score low. */
  async scores(open) {
    const lab = open();
    lab.respond = () => 'ok, and a warm welcome to you!';
    lab.approve();
    await lab.validate();
    await deliver(planDelivery(lab.agent));
    lab.put('agent.md', definitionOf('greeter', {}, `${PROMPT}\nBe terse.`));
    lab.respond = ({ prompt }) => (/one|two/.test(prompt) ? 'ok.' : 'ok, and a warm welcome to you!');
    lab.judge = ({ prompt }) => ({ score: /number (one|two)/.test(prompt) ? 2 : 5 });
    return validate(lab, renderPage);
  },

  noExam(open) {
    const lab = Object.assign(open({ files: examFiles() }), { respond: answerRows(() => true) });
    return validate(lab, renderPage, { exam: false });
  },

  stopped(open) {
    const lab = Object.assign(open(), { customEndpoint: true });
    lab.respond = () => ({ fault: { cause: 'login', message: 'The login was refused. Run `claude login`.' } });
    return validate(lab, renderPage);
  },

  async compare(open, practice = 40) {
    const lab = router(open, practice, `You route.\n\n## Policy\n\n${RULE}`);
    const { run } = await lab.compare({ with: ['model:haiku', 'without:policy'], maxCost: 1000 });
    return {
      run,
      html: renderComparisonPage(run, 'agentspawn compare greeter --with model:haiku --with without:policy'),
    };
  },

  async tune(open) {
    const lab = router(open, 60, PROMPT);
    const additions = ['Be nice.', 'Be quick.', RULE];
    lab.propose = () => ({ edits: [{ file: 'agent.md', old: '', new: additions.shift() }], why: 'It lacks a rule.' });
    return { html: renderTuningPage(lab.load().brief, await lab.tune(), 'agentspawn tune greeter') };
  },
});
