import type { LoadedAgent } from '../../formats/agent.ts';
import { type Check, startsPrograms } from '../../formats/checks.ts';
import { casePart, examplesPart, gatePart } from '../../formats/parts.ts';
import type { Case } from '../../formats/suite.ts';
import { readApproval } from '../../workspace/evidence.ts';
import { Failure } from '../../workspace/failure.ts';
import { bullets } from '../../workspace/text.ts';

/** What a run would execute on this machine that its user has not approved. */
function listUnapprovedCode({ agent, suite, fixture, source }: LoadedAgent): string[] {
  const approved = readApproval(agent);
  const parts = approved.state === 'approved' ? approved.approval.parts : undefined;
  const commands = ([part, hash]: [string, string], checks: Check[], files: string[] = []): string[] =>
    parts?.[part] === hash
      ? []
      : [...checks.filter(({ kind }) => kind === 'run').map(({ text }) => text), ...files.filter(startsPrograms)].map(
          (what) => `${part}: ${what}`,
        );
  const inCase = (part: [string, string], { turns, files }: Case): string[] =>
    commands(
      part,
      turns.flatMap((turn) => turn.checks),
      Object.keys(files),
    );
  const inSuite = [
    ...suite.gates.flatMap((gate) => commands(gatePart(gate), gate.checks)),
    ...suite.cases.flatMap((item) => inCase(casePart(item), item)),
    ...(suite.examples ? inCase(examplesPart(suite.examples), suite.examples) : []),
    ...fixture.files
      .filter((path) => startsPrograms(path) && !parts?.[`fixture file ${path}`])
      .map((path) => `fixture file ${path}`),
  ];
  const inSource = [source.definition, ...source.skills.map((skill) => skill.matter)].flatMap(({ file, data }) =>
    ['hooks', 'mcpServers'].filter((key) => data[key]).map((key) => `${key} in ${file}`),
  );
  return parts ? inSuite : [...inSuite, ...inSource];
}

export function requireConsent(loaded: LoadedAgent): void {
  const code = listUnapprovedCode(loaded);
  if (code.length === 0) return;
  throw new Failure(
    'usage',
    `This run would execute code that was not approved on this machine:\n${bullets(code.slice(0, 20))}\nRead it, then pass --allow-run, or approve it with /build ${loaded.agent.name}.`,
  );
}
