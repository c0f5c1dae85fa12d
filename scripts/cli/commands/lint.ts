import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { audit } from '../../audit/audit.ts';
import type { FileFinding } from '../../formats/finding.ts';
import { lintAgent } from '../../lint/agent.ts';
import { lintDesign } from '../../lint/design.ts';
import { heldOutRowsAbsent } from '../../lint/held-out.ts';
import { type Agent, BRIEF, readSourceForm, SUITE } from '../../workspace/agent.ts';
import { ifPresent } from '../../workspace/files.ts';
import { SOURCE_FORMS } from '../../workspace/forms.ts';
import { findAgent } from '../agents.ts';
import type { Answer } from '../answer.ts';
import { answerWith } from '../findings.ts';

function lintFolder(agent: Agent): FileFinding[] {
  const isBuilt = existsSync(join(agent.dir, readSourceForm(agent).definition));
  return isBuilt ? lintAgent(agent).findings : [...lintDesign(agent).findings, ...heldOutRowsAbsent({ agent })];
}

/** A brief, a suite or a source's main file stands for its whole agent. Any other file is audited on its own. */
function lintFile(file: string): FileFinding[] {
  const isSuite = basename(file) === basename(SUITE);
  const dir = isSuite ? dirname(dirname(file)) : dirname(file);
  if (
    (isSuite || [BRIEF, ...SOURCE_FORMS.map(({ definition }) => definition)].includes(basename(file))) &&
    existsSync(join(dir, BRIEF))
  )
    return lintFolder(findAgent(dir));
  return audit([file]).findings;
}

export function lint(nameOrPath: string): Answer {
  const isFile = ifPresent(() => statSync(nameOrPath))?.isFile();
  return answerWith(isFile ? lintFile(resolve(nameOrPath)) : lintFolder(findAgent(nameOrPath)));
}
