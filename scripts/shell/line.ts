// Lists every command that a shell line may run. The guard and the checks both read lines here.
import { type Command, forEachChild, parse, type Redirect, type Redirection, type SyntaxNode } from 'unbash';
import { findScript, printsText, runsNothing } from './programs.ts';
import { CODE_IN_SUBSCRIPT, expandInput, expandWord, nameProgram, UNKNOWN } from './words.ts';

export interface ShellCommand {
  /** As it was written. */
  text: string;
  /** Without quotes, assignments and redirections. */
  words: string[];
  /** The same, with the values that the line has given to its variables. */
  filled: string[];
  redirects: { path: string; isWrite: boolean }[];
  /** It stands in a text that some program is given, and may never run. */
  isGuess: boolean;
  /** Its input is another command's output. */
  isFed: boolean;
}

export interface ShellLine {
  /** In the order in which they start. */
  commands: ShellCommand[];
  /** Set when the line may run more than `commands`: what in it cannot be read. */
  unreadable?: string;
}

interface Context extends Pick<ShellCommand, 'isGuess' | 'isFed'> {
  source: string;
  depth: number;
  /** What is printed here reaches a program that may run it. */
  mayBeRun: boolean;
}

const MAX_DEPTH = 12;

const listWords = ({ name, args }: Command, variables?: Map<string, string>): string[] =>
  [...(name ? [name] : []), ...args].map((word) => expandWord(word, variables));

const listInputs = (redirects: readonly Redirection[]): string[] =>
  redirects.flatMap((redirect) => (redirect.type === 'Redirect' ? [] : expandInput(redirect)));

/** An argument as a command: whole, as the value in `--exec=…` or `alias.x=!…`, and as that in `-S…`. */
function listScriptsIn(argument: string): string[] {
  if (!/[\s;&|`(=]/.test(argument)) return [];
  return [...new Set([argument, argument.replace(/^[\w.-]+=!?|^-\w/, '')])];
}

/** Code in another language, as `run(["git", "push"])` is, with its punctuation taken for spaces. */
function listBareWords(text: string): string[] {
  return text.includes('(') ? [text.replace(/[^\w\s./=+;-]/g, ' ')] : [];
}

class LineReader {
  readonly line: ShellLine = { commands: [] };
  private readonly variables = new Map([
    ['HOME', '~'],
    ['PWD', '.'],
  ]);

  read(source: string, context: Context): void {
    if (context.depth > MAX_DEPTH) this.line.unreadable ??= 'commands that are nested too deeply';
    else this.visit(parse(source), { ...context, source, depth: context.depth + 1 });
  }

  private guess(texts: string[], context: Context): void {
    for (const text of texts) if (text !== context.source) this.read(text, { ...context, isGuess: true });
  }

  private visit(node: SyntaxNode, outer: Context): void {
    let context = outer;
    switch (node.type) {
      case 'Command':
        this.visitCommand(node, context);
        return;
      case 'Pipeline':
        this.visitPipeline(node.commands, context);
        return;
      case 'Script':
        if (node.errors?.length && !context.isGuess) this.line.unreadable ??= 'a syntax error';
        context = { ...context, source: node.source ?? context.source };
        break;
      case 'Redirected':
        this.add(node, [], [], context);
        this.guess(listInputs(node.redirects), context);
        context = { ...context, isFed: context.isFed || node.redirects.some(({ operator }) => operator[0] === '<') };
        break;
      case 'ProcessSubstitution':
        context = { ...context, isFed: context.isFed || node.operator === '>' };
        break;
      // A variable may be run later, by this line or the next.
      case 'Assignment': {
        const value = expandWord(node, this.variables).slice(node.name.length + 1);
        this.variables.set(node.name, (node.append ? (this.variables.get(node.name) ?? UNKNOWN) : '') + value);
        this.guess([value], context);
        context = { ...context, mayBeRun: true };
        break;
      }
      case 'For': {
        const values = node.wordlist?.map((word) => expandWord(word)) ?? [];
        this.variables.set(node.name.value, values[0] ?? UNKNOWN);
        this.guess(values, context);
        break;
      }
      case 'Default':
        if (context.mayBeRun) this.guess([expandWord(node.operand)], context);
        break;
      case 'BraceExpansion':
        if (context.mayBeRun) this.guess([node.text.replace(/[{},]/g, ' ')], context);
        break;
      // The shell may be zsh, which runs the code in `*(e:…:)`.
      case 'ExtendedGlob':
        this.guess(listBareWords(node.text), context);
        break;
      case 'Word':
        if (CODE_IN_SUBSCRIPT.test(expandWord(node))) this.guess([expandWord(node)], context);
    }
    forEachChild(node, (child) => this.visit(child, context));
  }

  private visitPipeline(stages: readonly SyntaxNode[], context: Context): void {
    const lastToRun = stages.findLastIndex((stage) => stage.type !== 'Command' || !runsNothing(listWords(stage)));
    for (const [index, stage] of stages.entries()) {
      const mayBeRun = context.mayBeRun || index < lastToRun;
      this.visit(stage, { ...context, mayBeRun, isFed: context.isFed || index > 0 });
    }
  }

  private visitCommand(node: Command, context: Context): void {
    const words = listWords(node);
    const filled = listWords(node, this.variables);
    const inputs = listInputs(node.redirects);
    const isPrintedAsCode = printsText(words) && context.mayBeRun;
    const isText = runsNothing(words);
    forEachChild(node, (child) => this.visit(child, { ...context, mayBeRun: !isText || isPrintedAsCode }));
    this.add(node, words, filled, context);
    if (isPrintedAsCode) this.guess([words.slice(1).join(' ').replaceAll('\\n', '\n'), ...inputs], context);
    if (isText) return;
    if (nameProgram(words[0] ?? '').includes(UNKNOWN) && !context.isGuess)
      this.line.unreadable ??= 'a program whose name is only known when it runs';
    const scripts = this.readScripts(node, words, context);
    const texts = [...words.slice(1), ...inputs].filter((text) => !scripts.includes(text));
    const candidates = texts.flatMap((text) => (inputs.includes(text) ? text : listScriptsIn(text)));
    this.guess([...candidates, ...texts.flatMap(listBareWords)], context);
  }

  /** Reads what a shell or `eval` is given to run, and returns the texts that it was made of. */
  private readScripts(node: Command, words: string[], context: Context): string[] {
    const script = findScript(words);
    if (!script || script.from === 'file') return [];
    const texts = script.from === 'words' ? script.words : listInputs(node.redirects);
    const isPiped = context.isFed || node.redirects.some((redirect) => isFromCommand(redirect));
    if (texts.join().includes(UNKNOWN) || (script.from === 'input' && isPiped))
      this.line.unreadable ??= 'a script that is only known when it runs';
    this.read(texts.join(script.from === 'words' ? ' ' : '\n'), context);
    return texts;
  }

  private add(
    node: Pick<Command, 'pos' | 'end' | 'redirects'>,
    words: string[],
    filled: string[],
    { source, isGuess, isFed }: Context,
  ): void {
    const redirects = node.redirects.flatMap((redirect) =>
      redirect.type === 'Redirect' && redirect.target && !isDuplication(redirect)
        ? { path: expandWord(redirect.target, this.variables), isWrite: redirect.operator.includes('>') }
        : [],
    );
    this.line.commands.push({ text: source.slice(node.pos, node.end), words, filled, redirects, isGuess, isFed });
  }
}

/** As in `2>&1`, which names no file. */
function isDuplication({ operator, target }: Redirect): boolean {
  return operator.endsWith('&') && /^(\d+|-)$/.test(target?.text ?? '');
}

/** Input from a descriptor or a process substitution, not from a file with a name. */
function isFromCommand(redirect: Redirection): boolean {
  if (redirect.type !== 'Redirect' || !redirect.target) return false;
  return redirect.operator === '<&' || (redirect.operator === '<' && expandWord(redirect.target) === UNKNOWN);
}

export function readShellLine(source: string): ShellLine {
  const reader = new LineReader();
  reader.read(source, { source, depth: 0, isGuess: false, isFed: false, mayBeRun: false });
  return reader.line;
}
