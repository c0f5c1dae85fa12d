import { describe, expect, test } from 'vitest';
import { locateModel } from '../../live/model.ts';
import { parseOptions } from '../../live/options.ts';
import { endAtCap, fitRequest } from '../../live/request.ts';
import { findMissing } from '../../live/requirements.ts';
import { buildEnvironment, buildVariables, findFilesOutside } from '../../live/workspace.ts';
import { formatMatches } from '../../scripts/lookup/format.ts';

describe('the model', () => {
  test.each([
    [{ HOME: '/me' }, '/me/.cache/huggingface/assets'],
    [{ HOME: '/me', XDG_CACHE_HOME: '/xdg' }, '/xdg/huggingface/assets'],
    [{ XDG_CACHE_HOME: '/xdg', HF_HOME: '/hf' }, '/hf/assets'],
    [{ HF_HOME: '/hf', HF_ASSETS_CACHE: '/assets' }, '/assets'],
  ])('from the hub is cached where %j says', (env, dir) => {
    expect(locateModel('org/m-1.5', '/here', env)).toEqual({
      file: `${dir}/agentspawn/org/m-1.5.gguf`,
      hubName: 'org/m-1.5',
    });
  });

  test("that ends in .gguf is the user's file, even if it looks like a name", () => {
    expect(locateModel('models/m.GGUF', '/here', {})).toEqual({ file: '/here/models/m.GGUF' });
  });

  test.each(['', 'smol', '../up', 'a/b/c', '-x/y'])('"%s" is refused', (name) => {
    expect(() => locateModel(name, '/here', {})).toThrow('--model takes a .gguf file or a name');
  });
});

describe('a request', () => {
  const text = (words) => ({ type: 'text', text: words });
  const reminder = (words) => text(`<system-reminder>\n${words}\n</system-reminder>`);
  const NOTE = '# Environment\n - Primary working directory: /tmp/x';
  const question = { role: 'user', content: 'Where is my parcel?' };
  const noted = [question, { role: 'system', content: [text(NOTE)] }];

  test('loses the billing line, and keeps the rest', () => {
    const request = { system: [text('x-anthropic-billing-header: cc_version=1;'), text('Route.')], stream: true };
    expect(fitRequest({ ...request, messages: [question] }, 64)).toEqual({
      system: [text('Route.')],
      stream: true,
      messages: [question],
      max_tokens: 64,
    });
  });

  test('gets the lower of the two limits', () => {
    const limits = [128_000, 5].map((max_tokens) => fitRequest({ messages: [], max_tokens }, 64).max_tokens);
    expect(limits).toEqual([64, 5]);
  });

  test('loses the notes on the environment in both forms, and no other context', () => {
    expect(fitRequest({ messages: noted }, 64).messages).toEqual([question]);
    const kept = [reminder('The skill says: be brief.'), text('Hello')];
    const content = [reminder(NOTE), reminder("Today's date is 2030-01-01."), ...kept];
    expect(fitRequest({ messages: [{ role: 'user', content }] }, 64).messages).toEqual([
      { role: 'user', content: kept },
    ]);
  });

  test("keeps the user's words when they look like a note", () => {
    const messages = [{ role: 'user', content: [text("Today's date is wrong on my statement.")] }];
    expect(fitRequest({ messages }, 64).messages).toEqual(messages);
  });

  test("of a standalone agent has that agent's prompt as its system prompt, and its past rows as turns", () => {
    const matches = [
      { input: 'Near', answer: 'a' },
      { input: 'Far', answer: 'b' },
    ];
    const content = [
      reminder(
        `UserPromptSubmit hook additional context: <similar_examples>\n${formatMatches(matches)}\n</similar_examples>`,
      ),
      reminder('Codebase and user instructions are shown below.\n\nContents of /a/CLAUDE.md (project):\n\nRoute.'),
      text('Hello'),
    ];
    const { system, messages } = fitRequest({ system: 'Long.', messages: [{ role: 'user', content }] }, 64);
    expect(system).toBe('Route.');
    expect(messages.map((message) => message.content)).toEqual(['Far', 'b', 'Near', 'a', [text('Hello')]]);
  });

  test('keeps the notes for an agent with tools', () => {
    expect(fitRequest({ messages: noted, tools: [{ name: 'Read' }] }, 64).messages).toEqual(noted);
  });
});

test("the scratch environment has nothing of the user's but PATH", () => {
  const own = { PATH: '/bin', HOME: '/me', ANTHROPIC_API_KEY: 'mine', CLAUDE_CONFIG_DIR: '/me/claude' };
  const env = buildEnvironment('/scratch', buildVariables('http://127.0.0.1:1', '/models/small.gguf'), own);
  expect(env).toMatchObject({ HOME: '/scratch/home', ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_MODEL: 'small' });
  expect(Object.values(own).filter((value) => Object.values(env).includes(value))).toEqual(['/bin']);
});

test('a delivery that would leave the scratch folder is noticed', () => {
  const steps = ['/scratch/home/a.md', '/scratch-2/a.md', '/me/shop/a.md'].map((file) => ({ file }));
  expect(findFilesOutside('/scratch', steps)).toEqual(['/scratch-2/a.md', '/me/shop/a.md']);
});

test('everything that is missing is named at once, with its fix', async () => {
  expect(await findMissing(['llama-server', 'claude', 'python3'], { PATH: '/nowhere' })).toEqual([
    expect.stringMatching(/^llama-server was not found.*conda install/),
    expect.stringMatching(/^claude was not found.*npm install/),
    expect.stringMatching(/^python3 was not found.*GGUF file/),
  ]);
});

test("an agent's folder is relative to the user's, and a number must be whole", () => {
  expect(parseOptions(['--agent', 'mine/', '--port', '80'], '/here')).toMatchObject({ agent: '/here/mine', port: 80 });
  expect(() => parseOptions(['--max-tokens', '1.5'], '/here')).toThrow('Give a whole number from 1 to 8192');
});

test('a reply that was cut at the cap is reported as finished', () => {
  expect(endAtCap('data: {"delta":{"stop_reason":"max_tokens"}}')).toBe('data: {"delta":{"stop_reason":"end_turn"}}');
});

test('only a subagent without tools loses the notes that follow its prompt', () => {
  const system = [{ type: 'text', text: 'Route it.\n\nMessages from the agent that launched you direct your work.' }];
  const fit = (tools) => fitRequest({ system, messages: [], tools }, 12).system[0].text;
  expect([fit([]), fit([{}])]).toEqual(['Route it.', system[0].text]);
});
