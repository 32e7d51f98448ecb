import { forEachChild, type For, type SyntaxNode, type While } from 'unbash';
import { LIMITS } from '../limits.js';
import { recordCommand, SETS_VARIABLES } from './commands.js';
import { isHarmlessVariable } from './environment.js';
import { either, stays, union, UNKNOWN_FOLDER, type Outcome } from './folders.js';
import { parseLeading, valuesOf } from './options.js';
import { walkBranch, type Context } from './context.js';
import { isLiteral, literal, type CommandStep, type Folders, type Source, type Word } from './step.js';
import { evaluateWord } from './words.js';

/** A loop over known words is written out, so that `"$file"` is known in each round. */
export function forLoop(node: For, folders: Folders, context: Context): Outcome {
  const name = node.name.text;
  if (!isHarmlessVariable(name)) context.recorder.opaque(`for ${name}`, 'loop-variable');
  for (const word of node.wordlist ?? []) walkBranch(word, folders, context);
  const header = (node.wordlist ?? []).flatMap((word) => evaluateWord(word, folders, context));
  const lists = header.map((word) => (isLiteral(word) ? [word.value] : context.matches(word, folders)));
  const values = lists.flatMap((list) => list ?? []);
  const isKnown = values.length > 0 && values.length <= LIMITS.braceWords && !lists.includes(undefined);
  context.variables.forget(name);
  if (!isKnown) {
    recordCommand({ assignments: [], words: [literal('echo'), ...header] }, folders, context);
    // Without a list, the loop goes over the script's arguments.
    const variables = node.wordlist ? { [name]: textFrom({ kind: 'item', words: header, folders }) } : {};
    return repeated([node.body], variables, folders, context);
  }
  let reached = folders;
  for (const value of values) {
    context.recorder.count([literal(' '.repeat(node.end - node.pos))]);
    reached = union(reached, round([node.body], { [name]: literal(value) }, reached, context));
  }
  return stays(reached);
}

/**
 * `input` is the pipeline that feeds the loop: empty if it is fed by something else, and absent if by nothing. A
 * `while read` that is fed ends with its input. Any other loop may go on for ever.
 */
export function whileLoop(node: While, folders: Folders, context: Context, input?: readonly CommandStep[]): Outcome {
  const read = input && readClause(node);
  if (!read) return repeated([node.clause, node.body], {}, folders, { ...context, unbounded: true });
  // With several names, each gets only a part of the line.
  const pipeline = read.names.length === 1 ? input : [];
  const line = textFrom({ kind: 'line', pipeline, separator: read.separator, several: false });
  for (const name of read.names) context.variables.forget(name);
  const variables = Object.fromEntries(read.names.map((name) => [name, line]));
  return repeated([node.body], variables, folders, { ...context, sharesLoopInput: true });
}

const READ = { flags: '-r', values: '-d' };

/** Understands `while IFS= read -r -d '' a b`, and the same with less. */
function readClause({ kind, clause }: While): { names: readonly string[]; separator: '\n' | '\0' } | undefined {
  const [statement, ...others] = clause.commands;
  if (kind !== 'while' || others.length > 0 || statement?.command.type !== 'Command' || statement.background)
    return undefined;
  const { name, prefix, suffix } = statement.command;
  const texts = suffix.map((each) =>
    each.type === 'Word' && /^(?:[\w-]+|''|"")$/.test(each.text) ? each.value : '-?',
  );
  const parsed = parseLeading(READ, texts);
  const isPlain = prefix.every(
    (each) => each.type === 'Assignment' && /^IFS=(?:''|""|[:,/]|\$'\\[tn]')?$/.test(each.text),
  );
  if (name?.text !== 'read' || !isPlain || !parsed?.operands.length || !parsed.operands.every(isHarmlessVariable))
    return undefined;
  const delimiters = valuesOf(parsed, '-d');
  // A character of IFS is taken off the end of a line.
  const trims =
    parsed.operands.length === 1 && prefix.some((each) => each.type === 'Assignment' && /[:,/]/.test(each.text));
  if (trims || delimiters.some((delimiter) => delimiter !== '')) return undefined;
  return { names: parsed.operands, separator: delimiters.length > 0 ? '\0' : '\n' };
}

function textFrom(source: Source): Word {
  return { source: '', value: '', unknown: 'output', computed: { fragments: [source], splitting: 'none' } };
}

type LoopVariables = Readonly<Record<string, Word>>;

/** Nodes that run any number of times. If they move the shell, a later round may start anywhere. */
function repeated(nodes: readonly SyntaxNode[], own: LoopVariables, folders: Folders, context: Context): Outcome {
  for (const node of nodes) forgetWhatItSets(node, context);
  const inner = { ...context, repeats: true };
  const after = union(folders, round(nodes, own, folders, inner));
  if (after.every((folder) => folders.includes(folder))) return stays(folders);
  return stays(round(nodes, own, union(after, UNKNOWN_FOLDER), inner));
}

function round(nodes: readonly SyntaxNode[], own: LoopVariables, folders: Folders, context: Context): Folders {
  return context.variables.branch((variables) => {
    for (const [name, value] of Object.entries(own)) variables.set(name, value);
    const inner = { ...context, variables };
    return nodes.reduce((reached, node) => union(reached, either(context.walk(node, reached, inner))), folders);
  });
}

/** What one round sets at its end, the next one sees at its start. */
function forgetWhatItSets(node: SyntaxNode, context: Context): void {
  const { variables } = context;
  const name = node.type === 'Assignment' ? node.name : node.type === 'For' ? node.name.text : undefined;
  if (name !== undefined) variables.forget(name);
  if (name === 'IFS' || (node.type === 'Word' && (SETS_VARIABLES.test(node.value) || node.value === 'printf'))) {
    variables.distrust();
  }
  forEachChild(node, (child) => forgetWhatItSets(child, context));
}
