// What scripts rely on: usage, exit codes and JSON keys.

/** The path of every key, such as `cases[].trials[].usage.costUsd`. */
function listKeys(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => listKeys(item, `${path}[]`));
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const below = path ? `${path}.${key}` : key;
    return [below, ...listKeys(inner, below)];
  });
}

export async function listAnswers(box, commands) {
  const answers = [];
  for (const command of commands) {
    const { code, json } = await box.agentspawn(`${command} --json`);
    answers.push({ command, code, keys: [...new Set(listKeys(json))].sort() });
  }
  return answers;
}

/** The commands whose exit code is not the released one, or that lost a key. */
export function findBreaks(released, answers) {
  return released
    .map(({ command, code, keys }, index) => ({
      command,
      releasedCode: code,
      code: answers[index].code,
      lost: keys.filter((key) => !answers[index].keys.includes(key)),
    }))
    .filter(({ releasedCode, code, lost }) => code !== releasedCode || lost.length > 0);
}

/** A line for each command, argument, flag and choice of a Commander program. */
export function listUsage(program) {
  return [program, ...program.commands].flatMap((command) =>
    [
      '',
      ...command.registeredArguments.map(({ variadic }, index) => `argument ${index + 1}${variadic ? '...' : ''}`),
      ...command.options.flatMap(({ short, long, required, argChoices = [] }) => [
        ...[short, long].filter(Boolean).map((flag) => (required ? `${flag} <value>` : flag)),
        ...argChoices.map((choice) => `${long} ${choice}`),
      ]),
    ].map((part) => `${command.name()} ${part}`.trim()),
  );
}
