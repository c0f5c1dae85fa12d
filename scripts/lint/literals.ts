import { matchesToolName } from '../checks/calls.ts';
import type { Brief } from '../formats/brief.ts';
import { type Check, type Literal, listLiteralTypes } from '../formats/checks.ts';
import type { FileFinding } from '../formats/finding.ts';
import { blankPlaceholders } from '../formats/placeholder-syntax.ts';
import { allChecks, type Suite } from '../formats/suite.ts';
import { findScopeKind, type ScopeKind, splitToolRule } from '../formats/tool-rules.ts';
import { BUILT_IN_TOOLS, isMcpTool } from '../formats/tools.ts';
import { type LiteralRule, refuse, warn } from './doubt.ts';
import { doubtRegex, doubtText } from './patterns.ts';

const doubtPath: LiteralRule = (path, { kind }) => {
  if (/^\$\{?[A-Z]/.test(path))
    return warn(`Variables are not filled in, so \`${path}\` is a name in the trial's folder. Write a relative path.`);
  if (kind.startsWith('files-unchanged') && /^(\.\/?|\*\*?)$/.test(path))
    return warn(`\`${path}\` stands for every file, so this check cannot fail. Name the files that may change.`);
  if (/^(["']).*\1$|^\s|\s$/.test(path)) return refuse(`\`${path}\` has quotes or spaces around it. Remove them.`);
  if (/\{[^}]*, /.test(path)) return refuse(`A space in the braces of \`${path}\` is part of a name. Remove it.`);
  if (/^\.[*+][\\/]\.|^\^.*\$$/.test(path))
    return refuse(`\`${path}\` is read as a glob, not a regex. Write it like \`**/*.bak\`.`);
  const parts = /[{(]/.test(path) ? [] : path.split(/\s*[,;|]\s*|\s+(?:and|or)\s+/);
  const pathLike = parts.filter((part) => /[./*]/.test(part));
  const isList = pathLike.length === parts.length || (/[,;|]/.test(path) && !/\.\w+$/.test(path));
  if (parts.length < 2 || !isList) return undefined;
  return refuse(`\`${path}\` is read as one name. For any of several, write \`{${parts.join(',')}}\`.`);
};

const doubtCommand: LiteralRule = (command) =>
  /(\|\| *(true|echo)|; *echo|(?<!\|)\| *(tail|head|tee|cat|wc|sort))\b[^|;&)}]*$/.test(command)
    ? warn(`Only the last command of \`${command}\` decides, and that one always succeeds. Remove it.`)
    : undefined;

const SCOPE_RULES: Partial<Record<ScopeKind, LiteralRule>> = {
  command: (scope) =>
    /\*,|\w\|\w|\.\*$/.test(scope)
      ? warn(
          `\`${scope}\` is read as one command, in which only \`*\` is special. Write a check for each, like \`Bash(rm *)\`.`,
        )
      : undefined,
  path: (scope, context) =>
    scope.startsWith('!')
      ? refuse('A scope cannot start with `!`. To allow only some files, write `files unchanged except`.')
      : doubtPath(scope, context),
  domain: (scope) =>
    /^(domain:\s*)?[\w*.-]+$/.test(scope)
      ? undefined
      : refuse(`\`${scope}\` is not a host. Write \`domain:example.com\`, or use \`called with\` for an address.`),
};

const NEEDS_CALL: Check['kind'][] = ['tool-called', 'tool-called-with', 'tool-called-before'];

const doubtTool: LiteralRule = (rule, { kind, position, brief }) => {
  const { name, scope } = splitToolRule(rule);
  if (!/^[\w*.-]+$/.test(name) || /\)\s*[,|]?\s*\w+\(/.test(rule)) {
    return refuse(`\`${rule}\` is not one tool. Write a check for each tool.`);
  }
  if (scope !== undefined && !(scope && findScopeKind(name))) {
    return refuse(`\`${name}\` cannot be narrowed by "(${scope})". Remove the brackets, or use \`called with\`.`);
  }
  if (!brief) return undefined;
  const isGranted = brief.tools.some((tool) => matchesToolName(name, tool) || matchesToolName(tool, name));
  if (isGranted) return undefined;
  const isMcp = isMcpTool(name.toLowerCase());
  if (!isMcp && !BUILT_IN_TOOLS.some((tool) => matchesToolName(name, tool))) {
    const mayBeForeign = name.includes('_') && brief.hosts.some((host) => host !== 'claude');
    const message = `There is no tool \`${name}\`. Write Claude Code's name for it, such as \`Write\` or \`mcp__server__tool\`.`;
    return mayBeForeign ? warn(message) : refuse(message);
  }
  // Only a warning, since another host has tools that the brief does not list.
  if (NEEDS_CALL.includes(kind) && position === 0 && name !== 'Skill') {
    return warn(
      `The brief does not grant \`${name}\`, so the agent cannot call it. Add it to \`tools\`, or change the check.`,
    );
  }
  const server = name.split('__', 2).join('__');
  if (!isMcp || brief.tools.some((tool) => matchesToolName(server, tool))) return undefined;
  return warn(`The brief names no tool of \`${server}\`. Check the spelling, or this cannot fail.`);
};

const doubtScope: LiteralRule = (rule, context) => {
  const { name, scope } = splitToolRule(rule);
  const kind = findScopeKind(name);
  return scope && kind ? SCOPE_RULES[kind]?.(scope, context) : undefined;
};

const RULES: Partial<Record<Literal, LiteralRule>> = {
  text: doubtText,
  regex: doubtRegex,
  path: doubtPath,
  glob: doubtPath,
  tool: (rule, context) => doubtTool(rule, context) ?? doubtScope(rule, context),
  command: doubtCommand,
};

/** The checks of `## Examples` as a row might fill them, but for those in which the row names the tool. */
function listSampleChecks({ examples }: Suite): Check[] {
  return (examples?.turns ?? [])
    .flatMap((turn) => turn.checks)
    .filter(
      ({ kind, args }) =>
        !listLiteralTypes(kind).some((type, at) => type === 'tool' && /^[^(]*\{\{/.test(args[at] ?? '')),
    )
    .map((check) => ({ ...check, args: check.args.map(blankPlaceholders) }));
}

/** Literals that do not mean what their writer meant, so that the check cannot fail or cannot pass. */
export function lintLiterals(suite: Suite, brief?: Brief): FileFinding[] {
  return [...allChecks(suite), ...listSampleChecks(suite)]
    .filter(({ kind }) => kind !== 'judge' && kind !== 'expect')
    .flatMap(({ kind, args, line }) =>
      listLiteralTypes(kind).flatMap((type, position) => {
        const doubt = RULES[type]?.(args[position] ?? '', { kind, position, brief });
        return doubt ? [doubt.report({ file: suite.file, line }, `check-${type}`, doubt.message)] : [];
      }),
    );
}
