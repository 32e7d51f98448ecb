// Programs that run the tasks which a project has named.
import type { Risk } from '../effects.js';
import type { Word } from '../shell/step.js';
import { runsAfter, skipping } from './given-options.js';
import { codeRisk, setupRisk } from './packages.js';
import { afterRunWord, type Command, named, type Program, RUNS_TASK } from './program.js';
import { printsVersion } from './version.js';

const makeOptions = skipping({ flags: '-B -k -s --silent --no-print-directory', values: '-C', optional: '-j --jobs' });
const runner: Omit<Program, 'names'> = { takes: 'tasks', subcommands: RUNS_TASK, tasks: (args) => eachTask(args, 0) };

export const taskRunners: Program[] = [
  {
    ...runner,
    names: 'make',
    variants: /^gmake$/,
    // `make -j 8` is `make -j8`.
    syntax: {
      withoutPlainOptions: (args) =>
        makeOptions(args.filter(({ value }, index) => !(args[index - 1]?.value === '-j' && /^\d+$/.test(value)))),
    },
    proof: printsVersion('--version'),
    touches: (call) => [...named('any', call), ...named('run', call)],
    risks: (command) => [taskCode(command, '-E --eval')],
    mayRunFrom: afterRunWord,
    // To make, the words after `--` are tasks too.
    tasks: (args) => eachTask(args, 0, args.length),
    examples: { 'make -j 8 test deploy': 'publishes, ?', 'make CC=./a': 'inline-code, ?' },
  },
  {
    ...runner,
    names: 'just',
    risks: (command) => [taskCode(command, '-c --command --shell --shell-arg --set')],
    mayRunFrom: afterRunWord,
  },
  { ...runner, names: 'task', risks: (command) => [taskCode(command, '')] },
  { names: 'turbo', takes: 'tasks', tasks: (args) => eachTask(args, args[0]?.value === 'run' ? 1 : 0) },
  {
    ...runner,
    names: 'mise',
    risks: (command) => [taskCode(command, '-c -s --command --shell'), setupRisk(command)],
    runnerLength: runsAfter(['exec --'], ['x --']),
    tasks: (args) =>
      args[0]?.value === 'run' ? eachTask(args, 1, undefined, (_, previous) => previous === ':::') : [args],
  },
  { names: 'rake', takes: 'tasks', risks: (command) => [codeRisk(command, '-e -E -p --execute')] },
  { names: 'bundle', runnerLength: runsAfter(['exec']) },
  { names: 'gradle gradlew mvn mvnw nx lerna nox invoke composer', takes: 'tasks' },
];

/** The first task is the word at `start`. Each further one gives a command of its own. */
function eachTask(
  args: readonly Word[],
  start: number,
  end = args.findIndex(({ value }) => value === '--'),
  isTask = (value: string, previous: string): boolean =>
    /^[^-=][^=]*$/.test(value) && !/^(?:-[CF]|--filter)$/.test(previous),
): (readonly Word[])[] {
  const isFurther = (index: number): boolean =>
    index > start && (end === -1 || index < end) && isTask(args[index]!.value, args[index - 1]!.value);
  const tasks = args.filter((_, index) => index === start || isFurther(index));
  return tasks.length > 1 && !tasks[0]!.value.startsWith('-')
    ? tasks.map((task) => [...args.slice(0, start), task])
    : [args];
}

/** A task's variables and arguments are often pasted into a shell command. */
function taskCode(command: Command, options: string): Risk | false {
  const mayBeCode = (arg: string): boolean => {
    if (/^--?(?:tool)?exec\b|^(?:-f)?-$|=-$|[$`;&\n]/.test(arg)) return true;
    const [, variable, value = ''] = /^([^-=][^=]*)=(.*)$/s.exec(arg) ?? [];
    if (variable === undefined) return false;
    if (!/^\w+$/.test(variable) || /^(?:SHELL|MAKE\w*|CC|CXX)$/.test(variable)) return true;
    return !(/(?:ARGS|FLAGS|OPTS)$/i.test(variable) ? /^[\w .,:/@+=*^-]*$/ : /^[\w.,:/@+=*^-]*$/).test(value);
  };
  return command.args.some(mayBeCode) ? 'inline-code' : codeRisk(command, options);
}
