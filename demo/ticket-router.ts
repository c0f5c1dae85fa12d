// The report of the worked example ticket-router, with a scripted model. Its figures say nothing about a real agent.
import { join } from 'node:path';
import { copyExample } from '../tests/support/examples.ts';
import { createLab } from '../tests/support/lab.ts';

const NAME = 'ticket-router';
const MISTAKES = { billing: 'returns', delivery: 'workshop', returns: 'billing', workshop: 'delivery' };

/** Each ticket of the exam and of the suite, with its queue. */
function listAnswers(lab) {
  const cases = [...lab.read('evals/test-cases.md').matchAll(/^> (.+)\n\n- reply is `([a-z]+)`/gm)];
  return [...lab.load().examples.heldOut, ...cases.map(([, Message, Queue]) => ({ Message, Queue }))];
}

export async function renderTicketRouter(root, renderPage) {
  copyExample({ path: (path) => join(root, path) }, NAME);
  const lab = createLab(root, { name: NAME, isCheckedOut: true });
  const answers = listAnswers(lab);
  lab.respond = ({ prompt, variant }) => {
    const index = answers.findIndex(({ Message }) => prompt.includes(Message));
    const { Queue } = answers[index];
    const isWrong = variant.label === 'baseline' ? index % 3 === 0 : [3, 18].includes(index);
    return isWrong ? MISTAKES[Queue] : Queue;
  };
  const { run } = await lab.validate({ baseline: true });
  return { html: renderPage(run, `agentspawn validate ${NAME}`) };
}
