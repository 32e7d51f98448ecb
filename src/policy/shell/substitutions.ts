// What `$(…)` stands for, as far as that is known before the command runs.
import type { Command, CommandExpansionPart, ParsedScript, Redirection, SyntaxNode } from 'unbash';
import { isShadowed } from './environment.js';
import type { Context } from './context.js';
import { onlyFolder } from './folders.js';
import { isLiteral, literal, type CommandStep, type Folders, type Word } from './step.js';

/** The substitution has been walked by now, so its commands have their steps. */
export function outputOf({ script, text }: CommandExpansionPart, context: Context): Word {
  // Between backticks, a backslash means something else.
  const isSure = context.variables.isTrusted && (text.startsWith('$(') || !text.includes('\\'));
  const commands = isSure ? onlyPipeline(script) : [];
  const pipeline = stepsOf(commands, context);
  const constant = commands.length === 1 ? constantOf(commands[0]!, context) : undefined;
  if (constant !== undefined) return literal(constant.replace(/(?<!\n)\n+$/, ''));
  const computed = { fragments: [{ kind: 'output', pipeline }], splitting: 'none' } as const;
  return { source: text, value: text, unknown: 'output', computed };
}

/** What a command is sure to print: a here-document, say, or the current folder. */
function constantOf(node: SyntaxNode, context: Context): string | undefined {
  const step = node.type === 'Command' ? context.stepOf.get(node) : undefined;
  if (step === undefined || node.type !== 'Command') return undefined;
  if (isConstantText(node, step.folders, context)) return step.input?.value;
  const folder = onlyFolder(step.folders);
  if (folder === undefined || stepsOf([node], context).length === 0 || !step.words.every(isLiteral)) return undefined;
  const [name = '', ...args] = step.words.map(({ value }) => value);
  return context.programOf(name).constant?.(args, folder, context.facts, step);
}

/** Whether a command is `cat <<'EOF'`, with a text that the shell leaves as it is. */
export function isConstantText(node: Command, folders: Folders, { facts }: Context): boolean {
  const [only, ...others] = [...node.prefix, ...node.suffix];
  return (
    node.name?.text === 'cat' &&
    others.length === 0 &&
    only?.type === 'HereDoc' &&
    only.descriptor === undefined &&
    (only.operator === '<<' || !/^\t/m.test(only.body.text)) &&
    (only.delimiter?.quoted === true || !/[$`\\]/.test(only.body.text)) &&
    !folders.some((folder) => folder !== undefined && isShadowed('cat', folder, facts))
  );
}

/** The commands of a script that is one pipeline and nothing else. Otherwise none. */
export function onlyPipeline(script: ParsedScript | undefined): readonly SyntaxNode[] {
  const [statement, ...others] = script?.commands ?? [];
  if (statement === undefined || statement.background || others.length > 0) return [];
  const { command } = statement;
  if (command.type !== 'Pipeline') return [command];
  return command.operators.includes('|&') ? [] : command.commands;
}

/** The steps of a pipeline in which each command passes on its standard output and nothing else. Otherwise none. */
export function stepsOf(commands: readonly SyntaxNode[], { stepOf }: Context): CommandStep[] {
  const steps = commands.map((node) =>
    node.type === 'Command' && node.redirects.every(dropsErrors) ? stepOf.get(node) : undefined,
  );
  return steps.every((step): step is CommandStep => step?.assignments.length === 0) ? steps : [];
}

function dropsErrors(redirect: Redirection): boolean {
  return (
    redirect.type === 'Redirect' &&
    redirect.descriptor?.type === 'FileDescriptor' &&
    `${redirect.descriptor.value}${redirect.operator}${redirect.target?.text}` === '2>/dev/null'
  );
}
