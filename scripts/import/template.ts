// Renders promptfoo's templates. Nunjucks compiles a template to JavaScript and is no sandbox, so a template gets only
// the syntax that is listed here, and can reach no function but those that work on text.
import { createContext, Script } from 'node:vm';
import nunjucks from 'nunjucks';
import { MAX_FILE_BYTES } from '../formats/document.ts';
import { errorMessage } from '../workspace/failure.ts';
import { clip, oneLine } from '../workspace/text.ts';
import type { Fields } from './data.ts';
import { isSkipError, skip } from './types.ts';

interface SyntaxNode extends Fields {
  typename: string;
}

interface Scope {
  lookup(name: string): unknown;
}

type Render = (env: unknown, context: unknown, frame: unknown, runtime: object, done: unknown) => void;

/** What the library exports and its types leave out. */
const { parser, runtime } = nunjucks as unknown as { parser: { parse(text: string): SyntaxNode }; runtime: object };

const SYNTAX =
  `Root NodeList Output TemplateData Literal Symbol Group Array Dict Pair KeywordArgs LookupVal FunCall Filter
  If InlineIf For Set Capture In Is Or And Not Add Concat Sub Mul Div FloorDiv Mod Pow Neg Pos Compare
  CompareOperand`.split(/\s+/);
const METHODS = `endsWith includes indexOf join replace slice split startsWith substring toFixed toLowerCase toUpperCase
  trim`.split(/\s+/);
/** `random` is left out, since a case has one prompt. */
const FILTERS = `abs batch capitalize center d default dictsort dump e escape first float forceescape groupby indent int
  join last length list load lower nl2br reject rejectattr replace reverse round safe select selectattr slice sort string
  striptags sum title trim truncate upper urlencode urlize wordcount`.split(/\s+/);
const NAME = /^[\p{L}\p{N}_$]+$/u;
const MAX_STEPS = 10_000;
const TIMEOUT_MS = 5000;

const ENVIRONMENT = new nunjucks.Environment([], { autoescape: false, throwOnUndefined: true });
ENVIRONMENT.addFilter('load', (text: string) => JSON.parse(text));

const isNode = (value: unknown): value is SyntaxNode => typeof Object(value).typename === 'string';
const refuse = (what: string): never => skip(`Its template uses ${what}, and importing runs nothing.`);

/** The compiler pastes the names of what is called into its code, unescaped. */
function isPlainName(node: SyntaxNode): boolean {
  if (node.typename === 'LookupVal') return [node.target, node.val].every((part) => isPlainName(part as SyntaxNode));
  if (node.typename === 'FunCall') return isPlainName(node.name as SyntaxNode);
  return node.typename !== 'Literal' || NAME.test(String(node.value));
}

/** The parts of a node that the compiler takes for names. */
function listNames({ typename, name, targets, right }: SyntaxNode): unknown[] {
  if (typename === 'Set') return targets as unknown[];
  if (typename === 'For') return Object(name).children ?? [name];
  if (typename === 'Is') return [Object(right).name ?? right];
  return typename === 'Filter' ? [name] : [];
}

function checkSyntax(node: SyntaxNode): void {
  const { typename, value, name } = node;
  if (!SYNTAX.includes(typename)) refuse(`a tag of the kind "${typename}"`);
  const names = [...listNames(node), ...(typename === 'Symbol' ? [node] : [])] as SyntaxNode[];
  if (names.some((part) => isNode(part.value) || !NAME.test(String(part.value))))
    refuse(`a name that is not a plain word${typename === 'Symbol' ? `, ${value}` : ''}`);
  if (typename === 'Filter' && !FILTERS.includes(Object(name).value)) refuse(`the filter \`${Object(name).value}\``);
  if (typename === 'FunCall' && !isPlainName(node)) refuse('a call');
  for (const part of Object.values(node).flat()) if (isNode(part)) checkSyntax(part);
}

function range(...bounds: number[]): number[] {
  const [start = 0, stop = 0, step = 1] = bounds.length === 1 ? [0, ...bounds] : bounds;
  const length = Math.ceil((stop - start) / (step || 1));
  if (length > MAX_STEPS) skip('Its template has a range of over 10,000 steps.');
  return Array.from({ length }, (_, index) => start + index * (step || 1));
}

/** `withheld` names the variables that only a run of promptfoo can give. */
function createRuntime(withheld: string[]): object {
  let missing = '';
  const read = (holder: unknown, key: string): unknown => {
    const found = holder === undefined || holder === null ? undefined : (holder as Fields)[key];
    if (typeof found === 'function' && METHODS.includes(key)) return found.bind(holder);
    if (typeof found === 'function') refuse(`the function \`${key}\``);
    if (found !== undefined && Object.hasOwn(Object(holder), key)) return found;
    missing = holder === undefined ? `${missing}.${key}` : key;
    return undefined;
  };
  return {
    ...runtime,
    memberLookup: (holder: unknown, key: unknown) => read(holder, String(key)),
    contextOrFrameLookup(context: { ctx: Fields }, frame: Scope, name: string): unknown {
      if (withheld.includes(name) && !Object.hasOwn(context.ctx, name))
        skip(`Its template reads \`${name}\`, which only a run of promptfoo gives.`);
      if (name === 'range' && !Object.hasOwn(context.ctx, name)) return range;
      const local = frame.lookup(name);
      return local === undefined ? read(context.ctx, name) : local;
    },
    ensureDefined: (value: unknown) => (value === undefined ? skip(`It has no value for {{${missing}}}.`) : value),
    // The library would put its own error in place of ours.
    handleError(error: unknown): never {
      throw error;
    },
  };
}

/** Only a script can be given a time limit. */
let timer: { context: object; script: Script } | undefined;

function runInTime(work: () => void): void {
  timer ??= { context: createContext(), script: new Script('work()') };
  timer.script.runInContext(Object.assign(timer.context, { work }), { timeout: TIMEOUT_MS });
}

function run(text: string, vars: Fields, withheld: string[]): string {
  checkSyntax(parser.parse(text));
  const template = new nunjucks.Template(text, ENVIRONMENT, undefined, true);
  const compiled = template as unknown as { rootRenderFunc: Render };
  const render = compiled.rootRenderFunc;
  compiled.rootRenderFunc = (env, context, frame, _, done) =>
    render(env, context, frame, createRuntime(withheld), done);
  let output = '';
  runInTime(() => {
    output = template.render(vars);
  });
  return output;
}

export function requireShort(text: string): string {
  return text.length > MAX_FILE_BYTES ? skip('Its text would be over the limit of 1 MB.') : text;
}

export function renderTemplate(text: string, vars: Fields, withheld: string[] = []): string {
  if (!/\{[{%#]|#\}/.test(text)) return text;
  try {
    return requireShort(run(text, vars, ['env', '_conversation', ...withheld]));
  } catch (cause) {
    if (isSkipError(cause)) throw cause;
    return skip(`Its template cannot be rendered: ${clip(oneLine(errorMessage(cause)), 200)}`);
  }
}
