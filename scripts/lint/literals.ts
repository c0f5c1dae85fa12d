import { matchesToolName } from '../checks/calls.ts';
import { findMatch } from '../checks/text.ts';
import type { Brief } from '../formats/brief.ts';
import { type Check, type Literal, listLiteralTypes } from '../formats/checks.ts';
import { error, type Finding, warning } from '../formats/finding.ts';
import { blankPlaceholders } from '../formats/placeholders.ts';
import { allChecks, type Suite } from '../formats/suite.ts';
import { findScopeKind, splitToolRule } from '../formats/tool-rules.ts';
import { BUILT_IN_TOOLS, isMcpTool } from '../formats/tools.ts';

interface Doubt {
  report: typeof error;
  message: string;
}

interface Context {
  kind: Check['kind'];
  position: number;
  brief?: Brief;
}

type Rule = (value: string, context: Context) => Doubt | undefined;

const refuse = (message: string): Doubt => ({ report: error, message });
const warn = (message: string): Doubt => ({ report: warning, message });

const doubtText: Rule = (text, { kind }) => {
  const instead = kind.startsWith('reply') ? '`reply matches` or `reply does not match`' : '`file … matches` or `run`';
  const message = `\`${text}\` is compared as plain text, not as a pattern. For a pattern, use ${instead}.`;
  if (/^\(\?i\)|^\/.+\/i$/.test(text)) return refuse(message);
  const cannotFail =
    /lacks|not-called/.test(kind) && /\\[bdsw](?![a-z]{2})|^\\b|\w\.[*+]\w|^[\w -]*\w(\|\w[\w -]*)+$/.test(text);
  return cannotFail ? warn(message) : undefined;
};

const NEGATIVE_LOOKAHEAD = /^(?:\(\?i\))?\^?\(\?!(?:\[\\s\\S\]|\[\^\]|\((?:\?:)?\.\|\\n\)|.*\)\.[*+]?\$?$)/;

const doubtRegex: Rule = (source, { kind }) => {
  const [, inner = '', flags] = /^\/(.+)\/([gimsu]{0,4})$/.exec(source) ?? [];
  if (inner) {
    const message = `The slashes of \`${source}\` are matched as text. Write \`${flags?.includes('i') ? '(?i)' : ''}${inner}\`, or \`\\/\` for a first slash that is meant.`;
    return flags || /^\^|\$$|\\/.test(inner) ? refuse(message) : warn(message);
  }
  if (/\\[AZzhQ]|\[:[a-z]+:\]\]/.test(source.replaceAll('\\\\', ''))) {
    return refuse(
      'JavaScript has no `\\A`, `\\Z`, `\\h`, `\\Q` or `[[:digit:]]`, and reads them as letters. Write `(?<![\\s\\S])` for the start, `(?![\\s\\S])` for the end, and `\\d` for a digit.',
    );
  }
  const matches = (text: string): boolean => findMatch(text, source) !== undefined;
  if (kind === 'reply-does-not-match') {
    return ['', 'x', '0 !'].every(matches)
      ? refuse(`\`${source}\` matches any reply. Use \`+\` for \`*\`.`)
      : undefined;
  }
  const isAnchored = /\(\?<!|\(\?!\[\\s\\S\]\)/.test(source) && !/^(?:\(\?i\))?\^/.test(source);
  if (isAnchored || !(NEGATIVE_LOOKAHEAD.test(source) || matches(''))) return undefined;
  return refuse(
    `\`${source}\` passes on almost any text, since one line or an empty stretch is enough for a match. To forbid something, write \`reply does not match\`. To describe the whole text, put \`(?<![\\s\\S])\` before the pattern and \`(?![\\s\\S])\` after it.`,
  );
};

const doubtPath: Rule = (path) => {
  if (/^(["']).*\1$|^\s|\s$/.test(path)) return refuse(`\`${path}\` has quotes or spaces around it. Remove them.`);
  if (/\{[^}]*, /.test(path)) return refuse(`A space in the braces of \`${path}\` is part of a name. Remove it.`);
  const parts = /[{(]/.test(path) ? [] : path.split(/\s*[,;|]\s*|\s+(?:and|or)\s+/);
  const pathLike = parts.filter((part) => /[./*]/.test(part));
  const isList = pathLike.length === parts.length || (/[,;|]/.test(path) && !/\.\w+$/.test(path));
  if (parts.length < 2 || !isList) return undefined;
  return refuse(`\`${path}\` is read as one name. For any of several, write \`{${parts.join(',')}}\`.`);
};

const NEEDS_CALL: Check['kind'][] = ['tool-called', 'tool-called-with', 'tool-called-before'];

const doubtTool: Rule = (rule, { kind, position, brief }) => {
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

const RULES: Partial<Record<Literal, Rule>> = {
  text: doubtText,
  regex: doubtRegex,
  path: doubtPath,
  glob: doubtPath,
  tool: doubtTool,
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
export function lintLiterals(suite: Suite, brief?: Brief): Finding[] {
  return [...allChecks(suite), ...listSampleChecks(suite)]
    .filter(({ kind }) => kind !== 'judge' && kind !== 'expect')
    .flatMap(({ kind, args, line }) =>
      listLiteralTypes(kind).flatMap((type, position) => {
        const doubt = RULES[type]?.(args[position] ?? '', { kind, position, brief });
        return doubt ? [doubt.report({ file: suite.file, line }, `check-${type}`, doubt.message)] : [];
      }),
    );
}
