// What is put to both programs: the released one in record.ts, and today's in the tests.
import { createHash } from 'node:crypto';
import { briefOf, definitionOf, suiteOf } from '../../support/greeter.ts';
import { grade, play } from '../../support/model.ts';
import { listAnswers } from '../interface.ts';

export const FIRST_PROMPT = 'You guess where a message from a customer belongs, and answer in one word.';
export const ROUTER_PROMPT = 'You route a message from a customer, and answer with the name of its queue alone.';

const WORDS = `anchor basket candle desert engine forest garden hammer island jacket kettle ladder magnet needle orange
  pencil quarry ribbon saddle tunnel umpire valley window yellow zipper bridge copper dinner falcon goblet helmet insect
  jungle kitten lemon mirror napkin oyster pillow rabbit silver turtle velvet walnut acorn barrel cactus donkey`.split(
  /\s+/,
);

/** Each message is six words picked by a hash, so that no two are near-duplicates. */
function makeRows(name, labels, length) {
  return Array.from({ length }, (_, index) => {
    const bytes = [...createHash('sha256').update(`${name} ${index}`).digest().subarray(0, 6)];
    return { message: bytes.map((byte) => WORDS[byte % WORDS.length]).join(' '), label: labels[index % labels.length] };
  });
}

const QUEUES = ['billing', 'shipping', 'returns', 'account'];

/** The table of each agent that takes an exam. */
export const TABLES = {
  router: makeRows('router', QUEUES, 30),
  replier: makeRows('replier', QUEUES, 25),
  screener: makeRows('screener', ['spam', 'not spam'], 25),
};

export function putTable(box, name, rows) {
  box.put(
    `../tables/${name}.csv`,
    `Message,Queue\n${rows.map(({ message, label }) => `${message},${label}\n`).join('')}`,
  );
}

const examOf = (check) => `## Examples\n\n> {{Message}}\n\n- ${check}\n`;

const SEARCH = 'mcp__tracker__search_issues';
const MOCK = `tools:
  - name: search_issues
    description: Finds issues.
    inputSchema: { type: object }
    replies:
      - when: export
        reply: PLAT-87
      - reply: Nothing found.
`;

const AGENTS = {
  router: {
    brief: { goal: 85 },
    more: `${examOf('reply is `{{Queue}}`')}\n## Baseline\n\n> Name the queue: ${QUEUES.join(', ')}.\n`,
    files: { 'agent.md': definitionOf('router', {}, FIRST_PROMPT) },
  },
  welcome: {
    brief: { kind: 'skill' },
    more: '## Triggers\n\n- should: Welcome my aunt.\n- should not: Count the spoons.\n',
    files: { 'SKILL.md': definitionOf('welcome'), 'references/words.md': 'Say ahoy.\n' },
  },
  'on-call': {
    brief: { tools: [SEARCH] },
    more: `## Case known\n\n> Is the export fault known?\n\n- tool \`${SEARCH}\` called\n- reply contains \`PLAT-87\`\n`,
    files: {
      'agent.md': definitionOf('on-call', { mcpServers: [{ tracker: { command: 'tracker-server' } }] }),
      'evals/mocks/tracker.yaml': MOCK,
    },
  },
  // The judge fails two of its rows on the first vote, and passes them on the next two.
  replier: {
    brief: { goal: 85 },
    more: examOf('judge: The reply sends the customer to {{Queue}}.'),
    files: { 'agent.md': definitionOf('replier') },
  },
  // Its check cannot tell right from wrong, because "not spam" contains "spam".
  screener: {
    brief: { goal: 85 },
    more: examOf('reply contains `{{Queue}}`'),
    files: { 'agent.md': definitionOf('screener') },
  },
};

export const NAMES = Object.keys(AGENTS);

/** Only the router was validated with a baseline, which keeps the fixture small. */
export const validationOf = (name) => (name === 'router' ? 'validate router' : `validate ${name} --no-baseline`);

export function putAgents(box) {
  for (const [name, { brief, more, files }] of Object.entries(AGENTS)) {
    const all = {
      'design-brief.md': briefOf(name, { target: 'project', projects: ['.'], ...brief }),
      'evals/test-cases.md': suiteOf({ keys: 'scores: false\n', more }),
      ...files,
    };
    for (const [path, text] of Object.entries(all)) box.put(`generated-agents/${name}/${path}`, text);
  }
}

/** The scripted model, for a workspace whose tables are split. */
export function createResponder(box) {
  const rows = Object.entries(TABLES).flatMap(([name, table]) => {
    const practice = box.read(`generated-agents/${name}/evals/examples.csv`);
    const sides = [true, false].map((side) => table.filter(({ message }) => practice.includes(message) === side));
    return sides.flatMap((side) => side.map((row, place) => ({ ...row, name, place })));
  });
  const voted = new Set();

  function judge(request, row) {
    const pass = !row || row.place >= 2 || voted.has(row);
    voted.add(row);
    return grade(request, { pass });
  }

  /** The router misses the first two rows of each side, its first prompt five, and the baseline twelve. */
  function route({ system }, { label, place }) {
    const misses = system.includes(ROUTER_PROMPT) ? 2 : system.includes(FIRST_PROMPT) ? 5 : 12;
    return place < misses ? QUEUES.find((queue) => queue !== label) : label;
  }

  return (request) => {
    const row = rows.find(({ message }) => request.raw.includes(message));
    if (request.schema?.properties.edits) {
      const edits = [{ file: 'agent.md', old: '', new: 'Read the message twice.' }];
      return { tool: 'StructuredOutput', input: { edits, why: 'It may be hasty.' } };
    }
    if (request.schema) return judge(request, row);
    if (row) return row.name === 'router' ? route(request, row) : row.label;
    const load = request.inSubagent ? [] : [{ tool: 'Skill', input: { skill: 'welcome' } }];
    const search = [{ tool: SEARCH, input: { query: 'export' } }, request.results.join()];
    return play({ 'Greet number': load, 'Welcome my aunt.': load, 'export fault': search }, request);
  };
}

/** Run in this order on the stored workspace. These commands and keys came after a163897. */
const COMMANDS = [
  'status',
  'verify',
  'verify nobody',
  'validate router --dry-run',
  'validate router --summary summary.md',
  'validate welcome --no-baseline',
  'validate router --practice',
  'compare router --with shipped --dry-run',
  'compare router --with shipped --fail-if-worse',
  'tune router --rounds 1',
  'deliver router',
  'run router --each ../tables/today.csv --prompt {{Message}} --out ../tables/answers.csv',
  'restore',
  'examples router ../tables/more.csv',
  'examples router ../tables/more.csv --input Subject',
  'examples router ../tables/more.csv --input Message --label Queue',
  'verify router',
  'examples router --reveal',
];

export function runCommands(box) {
  box.model.respond = createResponder(box);
  putTable(box, 'more', makeRows('more', QUEUES, 8));
  putTable(box, 'today', makeRows('today', QUEUES, 1));
  return listAnswers(box, COMMANDS);
}
