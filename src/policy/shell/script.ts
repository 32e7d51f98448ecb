import { posix } from 'node:path';
import { forEachChild, parse } from 'unbash';
import type * as Bash from 'unbash';
import { LIMITS } from '../limits.js';
import { recordCommand } from './commands.js';
import { either, stays, union, type Outcome } from './folders.js';
import { hazardOf, isBashOnly } from './hazards.js';
import { forLoop, whileLoop } from './loops.js';
import { pipedText } from './piped-text.js';
import { Recorder, TooLarge } from './recorder.js';
import { redirectSteps } from './redirects.js';
import { walkBranch, type Context, type Knowledge } from './context.js';
import { inputOf, simpleCommand, type Surroundings } from './simple-command.js';
import { literal, type Folders, type Step, type Word } from './step.js';
import { isConstantText, onlyPipeline, stepsOf } from './substitutions.js';
import { Variables } from './variables.js';
import { CONTROL_CHARACTER, evaluateWord } from './words.js';

interface Script {
  /** Every command and redirect that may run, at any depth. */
  readonly steps: readonly Step[];
  /** Where the shell may be afterwards. */
  readonly endsIn: Folders;
}

/** Far above the limit on nesting, since this count includes the parentheses in quotes. */
const MAX_PARENTHESES = 4 * LIMITS.depth;

/** Takes a command apart. It never throws: what cannot be analysed becomes an opaque step. */
export function readScript(source: string, folder: string, knowledge: Knowledge): Script {
  const { facts } = knowledge;
  const recorder = new Recorder();
  const start = { variables: Variables.atStart(facts.home), stepOf: new Map(), earlier: [] };
  const context = { ...knowledge, ...start, recorder, walk, walkScript, posix: false, unbounded: false };
  try {
    const endsIn = either(walkScript(source, union([posix.resolve(folder), facts.realPath(folder)]), context));
    if (recorder.steps.every((step) => step.kind === 'command' && step.isWrapper))
      recorder.opaque(source, 'no-command');
    return { steps: recorder.steps, endsIn };
  } catch (error) {
    // Anything else is a stack overflow, from a long chain of operators in one expression.
    const why = error instanceof TooLarge ? error.code : 'too-deep';
    return { steps: [...recorder.steps, { kind: 'opaque', text: source.slice(0, 80), why }], endsIn: [folder] };
  }
}

function walkScript(source: string, folders: Folders, context: Context): Outcome {
  // Only a here-document may take a command past the lower limit: its text is data, and is quick to read.
  if (source.length > (source.includes('<<') ? LIMITS.scriptLength : LIMITS.commandLength))
    throw new TooLarge('too-long');
  if (CONTROL_CHARACTER.test(source)) context.recorder.opaque(source, 'control-character');
  if (/\S\\\n\S/.test(source)) context.recorder.opaque(source, 'continued-word');
  // The parser reads the rest of the text again at each level.
  if (deepestParentheses(source) > MAX_PARENTHESES) throw new TooLarge('too-deep');
  const script = parse(source);
  const length = source.length - (source.length > LIMITS.commandLength ? hereDocumentsLength(script) : 0);
  if (length > LIMITS.commandLength) throw new TooLarge('too-long');
  context.recorder.count([literal(source.slice(0, length))]);
  return walk(script, folders, context);
}

function hereDocumentsLength(node: Bash.SyntaxNode): number {
  if (node.type === 'HereDoc') return node.body.text.length;
  let length = 0;
  forEachChild(node, (child) => void (length += hereDocumentsLength(child)));
  return length;
}

function deepestParentheses(source: string): number {
  let depth = 0;
  let deepest = 0;
  for (const [bracket] of source.matchAll(/[()]/g)) {
    depth = bracket === '(' ? depth + 1 : Math.max(0, depth - 1);
    deepest = Math.max(deepest, depth);
  }
  return deepest;
}

function walk(node: Bash.SyntaxNode, folders: Folders, context: Context): Outcome {
  const { recorder } = context;
  const hazard = hazardOf(node) ?? (context.posix && isBashOnly(node) ? 'bash-for-sh' : undefined);
  if (hazard !== undefined) recorder.opaque('text' in node ? node.text : node.type, hazard);

  switch (node.type) {
    case 'Script':
      reportErrors(node, recorder);
      return sequence(node.commands, folders, context);
    case 'CompoundList':
      return recorder.nested(() => sequence(node.commands, folders, context));
    case 'Statement':
      if (!node.background) return walk(node.command, folders, context);
      walkBranch(node.command, folders, { ...context, unbounded: true });
      return stays(folders);
    case 'AndOr':
      return andOr(node, folders, context);
    case 'Pipeline':
      return pipeline(node, folders, context);
    case 'Command':
      return command(node, folders, context);
    case 'TestCommand':
      return test(node, folders, context);
    case 'Redirect': {
      const outcome = children(node, folders, context);
      const targets = node.target === undefined ? [] : evaluateWord(node.target, folders, context);
      for (const step of redirectSteps(node, targets, folders)) recorder.add(step);
      return outcome;
    }
    case 'HereDoc':
    case 'HereString': {
      const outcome = children(node, folders, context);
      recordVariables([inputOf(node, folders, context)], folders, context);
      return outcome;
    }
    case 'Case': {
      const words = [node.word, ...node.items.flatMap((item) => item.pattern)];
      const evaluated = words.flatMap((word) => evaluateWord(word, folders, context));
      recordVariables(evaluated, folders, context);
      return children(node, folders, context);
    }
    case 'Subshell':
    case 'ProcessSubstitution':
      recorder.nested(() => children(node, folders, context));
      return stays(folders);
    case 'CommandExpansion':
      recorder.nested(() => substitution(node, folders, context));
      return stays(folders);
    case 'Redirected':
      return redirected(node, folders, context);
    case 'For':
      return forLoop(node, folders, context);
    case 'While':
      return whileLoop(node, folders, context);
    default:
      return children(node, folders, context);
  }
}

function reportErrors(script: Bash.ParsedScript, recorder: Recorder): void {
  const [error] = script.errors ?? [];
  if (error !== undefined) recorder.opaque(error.message, 'syntax-error');
}

/** For branches and whatever else has no order of its own: any child may have run, or not. */
function children(node: Bash.SyntaxNode, folders: Folders, context: Context): Outcome {
  let reached = folders;
  forEachChild(node, (child) => {
    reached = union(reached, either(walkBranch(child, reached, context)));
  });
  return stays(reached);
}

function sequence(nodes: readonly Bash.SyntaxNode[], folders: Folders, context: Context): Outcome {
  return nodes.reduce((outcome, node) => walk(node, either(outcome), context), stays(folders));
}

function andOr({ commands, operators }: Bash.AndOr, folders: Folders, context: Context): Outcome {
  let { ok, failed } = walk(commands[0]!, folders, context);
  for (let index = 1; index < commands.length;) {
    // In `a && b && c`, `c` runs only after `b`, so it knows the variables that `b` has set. Nothing after them does.
    context.variables.branch((variables) => {
      do {
        const isAnd = operators[index - 1] === '&&';
        const before = operators.includes('||') ? [] : commands.slice(0, Math.min(index, LIMITS.depth));
        const succeeded = before.flatMap((node) => (node.type === 'Command' && context.stepOf.get(node)) || []);
        const next = walk(commands[index++]!, isAnd ? ok : failed, { ...context, variables, succeeded });
        ok = isAnd ? next.ok : union(ok, next.ok);
        failed = isAnd ? union(failed, next.failed) : next.failed;
      } while (operators[index - 2] === '&&' && operators[index - 1] === '&&');
    });
  }
  return { ok, failed };
}

function pipeline({ commands, operators }: Bash.Pipeline, folders: Folders, context: Context): Outcome {
  const start = context.recorder.steps.length;
  const outcomes = commands.map((node, index) =>
    context.variables.branch((variables) => {
      const inner = { ...context, variables };
      if (index === 0) return walk(node, folders, inner);
      const feed = operators.includes('|&') ? [] : stepsOf(commands.slice(0, index), context);
      if (node.type === 'While') return whileLoop(node, folders, inner, feed);
      if (node.type === 'Redirected') return redirected(node, folders, inner, true);
      if (node.type !== 'Command') return walk(node, folders, inner);
      const earlier = context.recorder.steps.slice(start).filter((step) => step.kind === 'command');
      return command(node, folders, inner, { feed, pipedText: pipedText(earlier) });
    }),
  );
  const last = outcomes.at(-1) ?? stays(folders);
  // Bash runs the last command in a subshell and zsh does not.
  return stays(union(folders, either(last)));
}

function command(node: Bash.Command, folders: Folders, context: Context, surroundings?: Surroundings): Outcome {
  // In `a=1 b=$(cat $a)`, the substitution already sees the new value.
  const assignments = node.prefix.filter((each) => each.type === 'Assignment');
  for (const { name } of node.prefix.length > 1 ? assignments : []) context.variables.forget(name);
  children(node, folders, context);
  return simpleCommand(node, folders, context, surroundings);
}

function substitution(node: Bash.CommandExpansionPart, folders: Folders, context: Context): Outcome {
  const [only, ...others] = onlyPipeline(node.script);
  const isText = only?.type === 'Command' && others.length === 0 && isConstantText(only, folders, context);
  if (!isText) return children(node, folders, context);
  reportErrors(node.script!, context.recorder);
  return command(only, folders, context, { isText });
}

/** A compound command with redirects, such as `while read line; do …; done < file`. */
function redirected(node: Bash.Redirected, folders: Folders, context: Context, afterPipe = false): Outcome {
  for (const redirect of node.redirects) walkBranch(redirect, folders, context);
  const inputs = node.redirects.filter(({ operator }) => operator.startsWith('<'));
  const { command: body } = node;
  if (body.type !== 'While' || (inputs.length === 0 && !afterPipe)) {
    return stays(union(folders, either(walkBranch(body, folders, context))));
  }
  const [only] = node.redirects;
  const isOnlyInput = node.redirects.length === 1 && !afterPipe && only?.operator === '<' && !only.descriptor;
  const [part, ...more] = (isOnlyInput && only.target?.parts) || [];
  const feed =
    part?.type === 'ProcessSubstitution' && part.text.startsWith('<(') && more.length === 0
      ? onlyPipeline(part.script)
      : [];
  return whileLoop(body, folders, context, stepsOf(feed, context));
}

/** Variables outside any command can still come to light, so they are judged as if `echo` printed them. */
function recordVariables(words: readonly Word[], folders: Folders, context: Context): void {
  const unknown = words.filter((word) => word.unknown !== undefined && word.unknown !== 'output');
  if (unknown.length > 0) recordCommand({ assignments: [], words: [literal('echo'), ...unknown] }, folders, context);
}

function test(node: Bash.TestCommand, folders: Folders, context: Context): Outcome {
  children(node, folders, context);
  const words = [literal('[[')];
  const collect = (child: Bash.SyntaxNode): void => {
    if (child.type === 'Word') words.push(...evaluateWord(child, folders, context));
    else forEachChild(child, collect);
  };
  collect(node);
  return recordCommand({ assignments: [], words: [...words, literal(']]')] }, folders, context);
}
