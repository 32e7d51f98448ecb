import type { Assignment, Command, HereDoc, HereString } from 'unbash';
import { recordCommand, type SimpleCommand } from './commands.js';
import { isHarmlessVariable } from './environment.js';
import type { Outcome } from './folders.js';
import type { Context } from './context.js';
import { literal, type Folders, type Step, type Word } from './step.js';
import { evaluateValue, evaluateWord } from './words.js';

/** What the pipeline or the substitution around a command says of it. */
export type Surroundings = Pick<SimpleCommand, 'feed' | 'pipedText' | 'isText'>;

/** Records a command whose substitutions and redirects have been walked. */
export function simpleCommand(
  node: Command,
  folders: Folders,
  context: Context,
  { feed, pipedText, isText }: Surroundings = {},
): Outcome {
  const prefix = node.prefix.filter((each) => each.type === 'Assignment');
  const words = [...(node.name ? [node.name] : []), ...node.args].flatMap((each) =>
    each.type === 'Word' ? evaluateWord(each, folders, context) : [assignmentOf(each.text)],
  );
  const stdin = node.redirects.findLast(({ operator, descriptor }) =>
    descriptor?.type === 'FileDescriptor' ? descriptor.value === 0 : operator.startsWith('<'),
  );
  const assigned =
    node.name === undefined && node.prefix.length === 1 ? assignedValue(prefix[0], folders, context) : undefined;
  let start = context.recorder.steps.length;
  const outcome = recordCommand(
    {
      assignments: prefix.map(({ text }) => assignmentOf(text)),
      // To zsh, a redirect without a command means `cat`.
      words: prefix.length + words.length === 0 ? [literal('cat')] : words,
      input: stdin && stdin.type !== 'Redirect' ? inputOf(stdin, folders, context) : undefined,
      ...(stdin === undefined && { feed, pipedText }),
      direct: node.redirects.length === 0,
      isText,
      setsKnownVariable: assigned !== undefined,
    },
    folders,
    stdin || feed ? { ...context, sharesLoopInput: false } : context,
  );
  if (assigned && context.variables.isTrusted) context.variables.set(prefix[0]!.name, assigned);
  const { steps } = context.recorder;
  // An alias succeeds and prints as the command that it stands for.
  const isAlias = (each: Step | undefined, next: Step | undefined): boolean =>
    each?.kind === 'command' && each.isWrapper && next?.kind === 'command' && next.words[0] === each.words[0];
  while (isAlias(steps[start], steps[start + 1])) start++;
  const step = steps[start];
  if (step?.kind === 'command') context.stepOf.set(node, step);
  return outcome;
}

/** The value of `name=value`, if no program heeds the name and the value holds no variable from outside. */
function assignedValue(node: Assignment | undefined, folders: Folders, context: Context): Word | undefined {
  if (!node || node.append || node.index || node.value.type !== 'Word' || !isHarmlessVariable(node.name))
    return undefined;
  const value = evaluateValue(node.value, folders, context);
  context.recorder.count([value]);
  return value.unknown === 'anything' ? undefined : value;
}

function assignmentOf(source: string): Word {
  return /^[\w=.,:/@+-]*$/.test(source) ? literal(source) : { source, value: source, unknown: 'anything' };
}

export function inputOf(node: HereDoc | HereString, folders: Folders, context: Context): Word {
  if (node.type === 'HereString') {
    const [word = literal(''), ...more] = node.target === undefined ? [] : evaluateWord(node.target, folders, context);
    return more.length === 0 ? word : { source: word.source, value: word.value, unknown: 'anything' };
  }
  const { text, parts = [] } = node.body;
  if (node.delimiter?.quoted || !/[$`\\]/.test(text)) return literal(text);
  const onlyOutput = parts.every(({ type }) => type === 'Literal' || type === 'CommandExpansion');
  return { source: text, value: text, unknown: onlyOutput ? 'output' : 'anything' };
}
