import { isHarmlessAssignment } from './environment.js';
import { afterCd, cannotFail, stays, UNKNOWN_FOLDER, type Outcome } from './folders.js';
import { commandHazard } from './hazards.js';
import type { Context, Launch } from './context.js';
import { baseName, isLiteral, systemName, textsOf, type CommandStep, type Folders, type Word } from './step.js';
import { Variables } from './variables.js';

export interface SimpleCommand {
  readonly assignments: readonly Word[];
  readonly words: readonly Word[];
  /** The text of a here-document on its standard input. */
  readonly input?: Word | undefined;
  /** The steps before it in a pipeline: none if their output cannot be told. Absent if its input is not a pipe. */
  readonly feed?: readonly CommandStep[] | undefined;
  readonly pipedText?: Word | undefined;
  /** It is the `cat` of `$(cat <<'EOF')`, which only spells out a word. */
  readonly isText?: boolean | undefined;
  readonly setsKnownVariable?: boolean;
  /** No redirect or wrapper can make it fail before it starts. */
  readonly direct?: boolean;
}

export const SETS_VARIABLES = /^(?:read|declare|typeset|local|export|readonly|unset|getopts|source|\.|eval|trap|wait)$/;

/** Records a simple command and whatever it starts. */
export function recordCommand(command: SimpleCommand, folders: Folders, context: Context): Outcome {
  const { assignments, words, input, feed, pipedText, setsKnownVariable } = command;
  const { recorder, launcher, aliases, unbounded, sharesLoopInput } = context;
  const all = [...assignments, ...words];
  recorder.count(all);
  const [program, ...args] = words;
  const name = program === undefined ? '' : baseName(program);
  const values = textsOf(args);
  const known = context.programOf(name);
  const launch = known.starts?.(words, feed ?? []) ?? known.expands?.(words, folders, context.facts);
  // `./timeout` may be any program, and `xargs` could take half a line from a `while read` around it.
  const isHarmless = launch?.harmless && systemName(program!) === name && !(launch.readsInput && sharesLoopInput);
  const isWrapper = command.isText === true || (isHarmless === true && assignments.every(isHarmlessAssignment));
  // The words of one brace expansion share their source.
  const text = all.map((word) => (word.source.includes('{') && isLiteral(word) ? word.value : word.source)).join(' ');
  const step: CommandStep = {
    kind: 'command',
    text,
    assignments,
    words,
    folders,
    isLauncher: launch !== undefined,
    isWrapper,
    launcher,
    aliases,
    unbounded,
    input,
    piped: feed !== undefined,
    pipedText,
    sharesLoopInput,
    setsKnownVariable,
    succeeded: context.succeeded,
    earlier: context.repeats ? context.earlier : [...context.earlier],
  };
  recorder.add(step);
  if (!launch) context.earlier.push(words);

  // To zsh, `{make}` and `repeat 2 { make }` hold a command.
  if (/^\{(?!\}$)/.test(program?.source ?? '') || /^(?:repeat|foreach)$/.test(name))
    recorder.opaque(text, 'zsh-syntax');
  const unseen = commandHazard(name, values, textsOf(assignments)) ?? known.hides?.(values);
  const hazard = program && !isLiteral(program) ? 'computed-program' : unseen;
  if (hazard !== undefined) recorder.opaque(text, hazard, name);
  forgetVariables(step, name, context.variables);
  const inner = launch?.alias ? { ...context, aliases: [...(aliases ?? []), launch.alias] } : context;
  if (launch) return recorder.nested(() => recordLaunch(launch, step, inner));
  if (!/^(?:cd|chdir|pushd|popd)$/.test(name)) return stays(folders);
  const isPlain =
    assignments.length === 0 && (program!.value === 'cd' || (program!.value === 'pushd' && args.length > 0));
  const ok = isPlain ? afterCd(args, folders, context.facts) : UNKNOWN_FOLDER;
  return command.direct && cannotFail(args, folders, ok, context.facts) ? stays(ok) : { ok, failed: folders };
}

function forgetVariables(step: CommandStep, name: string, variables: Variables): void {
  const names = step.assignments.map(({ value }) => /^\w*/.exec(value)![0]);
  for (const each of names) variables.forget(each);
  const setsOthers = SETS_VARIABLES.test(name) || (name === 'printf' && /^-|%n/.test(step.words[1]?.value ?? ''));
  if (setsOthers || names.includes('IFS') || (step.words.length === 0 && !step.setsKnownVariable)) variables.distrust();
}

function recordLaunch(launch: Launch, step: CommandStep, context: Context): Outcome {
  const { input, pipedText } = step;
  const script = launch.readsScript ? (input ?? pipedText)?.value : launch.script;
  if (launch.unclear || (launch.readsScript && (input === undefined || !isLiteral(input)))) {
    context.recorder.opaque(step.text, 'unseen-command');
  }
  const folders = launch.folders ?? (launch.moves ? [...step.folders, undefined] : step.folders);
  // `sudo` and `env -i` give what they start another `$HOME`.
  const variables = step.isWrapper || launch.sameShell ? context.variables : new Variables();
  let outcome = stays(folders);
  for (const { words, offset } of launch.commands ?? []) {
    const found = launch.assigns ? words.findIndex(({ value }) => !value.includes('=')) : 0;
    const start = found === -1 ? words.length : found;
    const inner = { assignments: words.slice(0, start), words: words.slice(start), input, pipedText };
    if (inner.assignments.some((word) => !isLiteral(word) && !/^\w+="[^"]*"$/.test(word.source))) {
      context.recorder.opaque(step.text, 'unseen-command');
    }
    const unbounded = context.unbounded || launch.detaches === true;
    const launcher = { step, words: offset + start + 1 };
    outcome = recordCommand(inner, folders, { ...context, unbounded, variables, launcher });
  }
  if (script !== undefined) {
    const posix = launch.posix ?? context.posix;
    const launcher = launch.readsScript ? undefined : { step, words: Infinity };
    const known = launch.sameShell ? variables : variables.exported();
    outcome = context.walkScript(script, folders, { ...context, posix, launcher, variables: known });
  }
  return launch.sameShell ? outcome : stays(step.folders);
}
