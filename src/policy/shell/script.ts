import { posix } from 'node:path';
import { forEachChild, parse } from 'unbash';
import type {
  AndOr,
  Command,
  CommandExpansionPart,
  ParsedScript,
  Pipeline,
  Redirected,
  SyntaxNode,
  TestCommand,
} from 'unbash';
import type { Facts } from '../facts.js';
import { LIMITS } from '../limits.js';
import { recordCommand } from './commands.js';
import { either, stays, union, type Outcome } from './folders.js';
import { hazardOf, isBashOnly } from './hazards.js';
import { forLoop, whileLoop } from './loops.js';
import { pipedText } from './piped-text.js';
import { Recorder, TOO_DEEP, TooLarge } from './recorder.js';
import { redirectSteps } from './redirects.js';
import { walkBranch, type Setting } from './setting.js';
import { inputOf, simpleCommand, type Surroundings } from './simple-command.js';
import { literal, type Folders, type Step, type Word } from './step.js';
import { isConstantText, onlyPipeline, stepsOf, wordsOf } from './substitutions.js';
import { Variables } from './variables.js';
import { CONTROL_CHARACTER } from './words.js';

export interface Script {
  /** Every command and redirect that may run, at any depth. */
  readonly steps: readonly Step[];
  /** Where the shell may be afterwards. */
  readonly endsIn: Folders;
}

/** Far above the limit on nesting, since this count includes the parentheses in quotes. */
const MAX_PARENTHESES = 4 * LIMITS.depth;

/** Takes a command apart. It never throws: what cannot be analysed becomes an opaque step. */
export function readScript(source: string, folder: string, facts: Facts, matches: Setting['matches']): Script {
  const recorder = new Recorder();
  const setting = {
    recorder,
    facts,
    matches,
    walk,
    walkScript,
    posix: false,
    unbounded: false,
    variables: Variables.atStart(facts.home),
    stepOf: new Map(),
    gitCommands: [],
  };
  try {
    if (source.length > LIMITS.commandLength)
      throw new TooLarge(`it is too long: over ${LIMITS.commandLength} characters`);
    const endsIn = either(walkScript(source, union([posix.resolve(folder), facts.realPath(folder)]), setting));
    return { steps: recorder.steps, endsIn };
  } catch (error) {
    // Anything else is a stack overflow, from a long chain of operators in one expression.
    const why = error instanceof TooLarge ? error.message : TOO_DEEP;
    return { steps: [...recorder.steps, { kind: 'opaque', text: source.slice(0, 80), why }], endsIn: [folder] };
  }
}

function walkScript(source: string, folders: Folders, setting: Setting): Outcome {
  setting.recorder.count([literal(source)]);
  if (CONTROL_CHARACTER.test(source)) setting.recorder.opaque(source, 'it holds a control character');
  if (/\S\\\n\S/.test(source)) setting.recorder.opaque(source, 'a word is continued on the next line');
  // The parser reads the rest of the text again at each level.
  if (deepestParentheses(source) > MAX_PARENTHESES) throw new TooLarge(TOO_DEEP);
  return walk(parse(source), folders, setting);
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

function walk(node: SyntaxNode, folders: Folders, setting: Setting): Outcome {
  const { recorder } = setting;
  const hazard = hazardOf(node) ?? (setting.posix && isBashOnly(node) ? 'it gives Bash syntax to sh' : undefined);
  if (hazard !== undefined) recorder.opaque('text' in node ? node.text : node.type, hazard);

  switch (node.type) {
    case 'Script':
      reportErrors(node, recorder);
      return sequence(node.commands, folders, setting);
    case 'CompoundList':
      return recorder.nested(() => sequence(node.commands, folders, setting));
    case 'Statement':
      if (!node.background) return walk(node.command, folders, setting);
      walkBranch(node.command, folders, { ...setting, unbounded: true });
      return stays(folders);
    case 'AndOr':
      return andOr(node, folders, setting);
    case 'Pipeline':
      return pipeline(node, folders, setting);
    case 'Command':
      return command(node, folders, setting);
    case 'TestCommand':
      return test(node, folders, setting);
    case 'Redirect': {
      const outcome = children(node, folders, setting);
      const targets = node.target === undefined ? [] : wordsOf(node.target, folders, setting);
      for (const step of redirectSteps(node, targets, folders)) recorder.add(step);
      return outcome;
    }
    case 'HereDoc':
    case 'HereString': {
      const outcome = children(node, folders, setting);
      recordVariables([inputOf(node, folders, setting)], folders, setting);
      return outcome;
    }
    case 'Case':
      recordVariables(
        [node.word, ...node.items.flatMap((item) => item.pattern)].flatMap((word) => wordsOf(word, folders, setting)),
        folders,
        setting,
      );
      return children(node, folders, setting);
    case 'Subshell':
    case 'ProcessSubstitution':
      recorder.nested(() => children(node, folders, setting));
      return stays(folders);
    case 'CommandExpansion':
      recorder.nested(() => substitution(node, folders, setting));
      return stays(folders);
    case 'Redirected':
      return redirected(node, folders, setting);
    case 'For':
      return forLoop(node, folders, setting);
    case 'While':
      return whileLoop(node, folders, setting);
    default:
      return children(node, folders, setting);
  }
}

function reportErrors(script: ParsedScript, recorder: Recorder): void {
  const [error] = script.errors ?? [];
  if (error !== undefined) recorder.opaque(error.message, 'it does not parse');
}

/** For branches and whatever else has no order of its own: any child may have run, or not. */
function children(node: SyntaxNode, folders: Folders, setting: Setting): Outcome {
  let reached = folders;
  forEachChild(node, (child) => {
    reached = union(reached, either(walkBranch(child, reached, setting)));
  });
  return stays(reached);
}

function sequence(nodes: readonly SyntaxNode[], folders: Folders, setting: Setting): Outcome {
  return nodes.reduce((outcome, node) => walk(node, either(outcome), setting), stays(folders));
}

function andOr({ commands, operators }: AndOr, folders: Folders, setting: Setting): Outcome {
  let { ok, failed } = walk(commands[0]!, folders, setting);
  for (let index = 1; index < commands.length;) {
    // In `a && b && c`, `c` runs only after `b`, so it knows the variables that `b` has set. Nothing after them does.
    setting.variables.branch((variables) => {
      do {
        const isAnd = operators[index - 1] === '&&';
        const next = walk(commands[index++]!, isAnd ? ok : failed, { ...setting, variables });
        ok = isAnd ? next.ok : union(ok, next.ok);
        failed = isAnd ? union(failed, next.failed) : next.failed;
      } while (operators[index - 2] === '&&' && operators[index - 1] === '&&');
    });
  }
  return { ok, failed };
}

function pipeline({ commands, operators }: Pipeline, folders: Folders, setting: Setting): Outcome {
  const start = setting.recorder.steps.length;
  const outcomes = commands.map((node, index) =>
    setting.variables.branch((variables) => {
      const inner = { ...setting, variables };
      if (index === 0) return walk(node, folders, inner);
      const feed = operators.includes('|&') ? [] : stepsOf(commands.slice(0, index), setting);
      if (node.type === 'While') return whileLoop(node, folders, inner, feed);
      if (node.type === 'Redirected') return redirected(node, folders, inner, true);
      if (node.type !== 'Command') return walk(node, folders, inner);
      const earlier = setting.recorder.steps.slice(start).filter((step) => step.kind === 'command');
      return command(node, folders, inner, { feed, pipedText: pipedText(earlier) });
    }),
  );
  const last = outcomes.at(-1) ?? stays(folders);
  // Bash runs the last command in a subshell and zsh does not.
  return stays(union(folders, either(last)));
}

function command(node: Command, folders: Folders, setting: Setting, surroundings?: Surroundings): Outcome {
  // In `a=1 b=$(cat $a)`, the substitution already sees the new value.
  const assignments = node.prefix.filter((each) => each.type === 'Assignment');
  for (const { name } of node.prefix.length > 1 ? assignments : []) setting.variables.forget(name);
  children(node, folders, setting);
  return simpleCommand(node, folders, setting, surroundings);
}

function substitution(node: CommandExpansionPart, folders: Folders, setting: Setting): Outcome {
  const [only, ...others] = onlyPipeline(node.script);
  const isText = only?.type === 'Command' && others.length === 0 && isConstantText(only, folders, setting);
  if (!isText) return children(node, folders, setting);
  reportErrors(node.script!, setting.recorder);
  return command(only, folders, setting, { isText });
}

/** A compound command with redirects, such as `while read line; do …; done < file`. */
function redirected(node: Redirected, folders: Folders, setting: Setting, afterPipe = false): Outcome {
  for (const redirect of node.redirects) walkBranch(redirect, folders, setting);
  const inputs = node.redirects.filter(({ operator }) => operator.startsWith('<'));
  const { command: body } = node;
  if (body.type !== 'While' || (inputs.length === 0 && !afterPipe)) {
    return stays(union(folders, either(walkBranch(body, folders, setting))));
  }
  const [only] = node.redirects;
  const isOnlyInput = node.redirects.length === 1 && !afterPipe && only?.operator === '<' && !only.descriptor;
  const [part, ...more] = (isOnlyInput && only.target?.parts) || [];
  const feed =
    part?.type === 'ProcessSubstitution' && part.text.startsWith('<(') && more.length === 0
      ? onlyPipeline(part.script)
      : [];
  return whileLoop(body, folders, setting, stepsOf(feed, setting));
}

/** Variables outside any command can still come to light, so they are judged as if `echo` printed them. */
function recordVariables(words: readonly Word[], folders: Folders, setting: Setting): void {
  const unknown = words.filter((word) => word.unknown !== undefined && word.unknown !== 'output');
  if (unknown.length > 0) recordCommand({ assignments: [], words: [literal('echo'), ...unknown] }, folders, setting);
}

function test(node: TestCommand, folders: Folders, setting: Setting): Outcome {
  children(node, folders, setting);
  const words = [literal('[[')];
  const collect = (child: SyntaxNode): void => {
    if (child.type === 'Word') words.push(...wordsOf(child, folders, setting));
    else forEachChild(child, collect);
  };
  collect(node);
  return recordCommand({ assignments: [], words: [...words, literal(']]')] }, folders, setting);
}
