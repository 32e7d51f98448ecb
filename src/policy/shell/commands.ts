import type { Facts } from '../facts.js';
import { isHarmlessAssignment } from './environment.js';
import { afterCd, cannotFail, stays, UNKNOWN_FOLDER, type Outcome } from './folders.js';
import { assignmentHazard, commandHazard } from './hazards.js';
import { launchOf, type Launch } from './launchers.js';
import type { Recorder } from './recorder.js';
import { baseName, isLiteral, type CommandStep, type Folders, type Word } from './step.js';

/** What holds for the commands in one stretch of a script. */
export interface Setting extends Pick<CommandStep, 'launcher' | 'unbounded'> {
  readonly recorder: Recorder;
  readonly facts: Facts;
  /** The shell may not be Bash. */
  readonly posix: boolean;
  /** Loop variables whose value is known. */
  readonly variables: Map<string, string>;
  /** The files that a loop's glob stands for, if they can be known. */
  readonly matches: (word: Word, folders: Folders) => readonly string[] | undefined;
  readonly walkScript: (source: string, folders: Folders, setting: Setting) => Outcome;
}

export interface SimpleCommand {
  readonly assignments: readonly Word[];
  readonly words: readonly Word[];
  /** The text of a here-document on its standard input. */
  readonly input?: Word | undefined;
  readonly piped?: boolean;
  /** No redirect or wrapper can make it fail before it starts. */
  readonly direct?: boolean;
}

const SETS_VARIABLES = /^(?:read|declare|typeset|local|export|readonly|unset|getopts|source|\.|eval|trap|wait)$/;
const FIND_WRITES = /^-(?:delete|fprint0?|fprintf|fls)$/;

/** Records a simple command and whatever it starts. */
export function recordCommand(command: SimpleCommand, folders: Folders, setting: Setting): Outcome {
  const { assignments, words, input, piped = false } = command;
  const { recorder, launcher, unbounded } = setting;
  const all = [...assignments, ...words];
  recorder.count(all);
  const [program, ...args] = words;
  const name = program === undefined ? '' : baseName(program);
  const values = args.map(({ value }) => value);
  const launch = program && launchOf(words);
  const isWrapper = launch?.harmless && assignments.every(isHarmlessAssignment);
  const writes = name === 'find' && values.some((value) => FIND_WRITES.test(value));
  // The words of one brace expansion share their source.
  const text = all.map((word) => (word.source.includes('{') && isLiteral(word) ? word.value : word.source)).join(' ');
  const role = isWrapper ? 'wrapper' : writes ? 'exact' : 'program';
  const step: CommandStep = {
    kind: 'command',
    text,
    assignments,
    words,
    folders,
    role,
    launcher,
    unbounded,
    input,
    piped,
  };
  recorder.add(step);

  const hazard =
    program && !isLiteral(program)
      ? 'the name of a program is computed'
      : (commandHazard(name, values) ?? assignmentHazard(assignments.map(({ value }) => value)));
  if (hazard !== undefined) recorder.opaque(text, hazard);
  if (program === undefined || SETS_VARIABLES.test(name) || (name === 'printf' && /^-|%n/.test(values[0] ?? ''))) {
    setting.variables.clear();
  }
  if (launch) return recorder.nested(() => recordLaunch(launch, step, setting));
  if (!/^(?:cd|chdir|pushd|popd)$/.test(name)) return stays(folders);
  const isPlain =
    assignments.length === 0 && (program!.value === 'cd' || (program!.value === 'pushd' && args.length > 0));
  const ok = isPlain ? afterCd(args, folders, setting.facts) : UNKNOWN_FOLDER;
  return command.direct && cannotFail(args, folders, ok, setting.facts) ? stays(ok) : { ok, failed: folders };
}

function recordLaunch(launch: Launch, step: CommandStep, setting: Setting): Outcome {
  const { input } = step;
  const script = launch.readsScript ? input?.value : launch.script;
  if (launch.unclear || (launch.readsScript && (input === undefined || !isLiteral(input)))) {
    setting.recorder.opaque(step.text, 'it runs a command that cannot be seen');
  }
  const folders = launch.moves ? [...step.folders, undefined] : step.folders;
  let outcome = stays(folders);
  for (const { words, offset } of launch.commands ?? []) {
    const found = launch.assigns ? words.findIndex(({ value }) => !value.includes('=')) : 0;
    const start = found === -1 ? words.length : found;
    const inner = { assignments: words.slice(0, start), words: words.slice(start), input };
    if (inner.assignments.some((word) => !isLiteral(word) && !/^\w+="[^"]*"$/.test(word.source))) {
      setting.recorder.opaque(step.text, 'it runs a command that cannot be seen');
    }
    const unbounded = setting.unbounded || baseName(step.words[0]!) === 'nohup';
    outcome = recordCommand(inner, folders, { ...setting, unbounded, launcher: { step, words: offset + start + 1 } });
  }
  if (script !== undefined) {
    const posix = launch.posix ?? setting.posix;
    const launcher = launch.readsScript ? undefined : { step, words: Infinity };
    outcome = setting.walkScript(script, folders, { ...setting, posix, launcher, variables: new Map() });
  }
  return launch.sameShell ? outcome : stays(step.folders);
}
