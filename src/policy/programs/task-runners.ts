// Programs that run the tasks which a project has named.
import { beforeDashes, withoutLeading } from '../shell/options.js';
import type { Word } from '../shell/step.js';
import { accesses, type Command, type Program } from './program.js';
import { changesSetup } from './system.js';

const MAKE_OPTIONS = { flags: '-B -k -s --silent --no-print-directory', values: '-C', optional: '-j --jobs' };
const runner: Omit<Program, 'names'> = { takes: 'tasks', subcommands: true, tasks: (args) => eachTask(args, 0) };

export const taskRunners: Program[] = [
  {
    ...runner,
    names: 'make',
    variants: /^gmake$/,
    plainOptions: (args) => {
      const isJobCount = ({ value }: Word, at: number): boolean => args[at - 1]?.value === '-j' && /^\d+$/.test(value);
      const words = args.filter((word, at) => !isJobCount(word, at));
      return withoutLeading(MAKE_OPTIONS, words);
    },
    // To make, the words after `--` are tasks too.
    tasks: (args) => eachTask(args, 0, args.length),
    version: '--version',
    risks: { 'inline-code': ['-E --eval', pastesCode] },
    touches: ({ args }) => accesses('run', args),
    examples: { 'make -j 8 test deploy': 'publishes, ?', 'make CC=./a': 'inline-code, ?' },
  },
  { ...runner, names: 'just', risks: { 'inline-code': ['-c --command --shell --shell-arg --set', pastesCode] } },
  { ...runner, names: 'task', risks: { 'inline-code': pastesCode }, mayRun: true },
  { names: 'turbo', takes: 'tasks', tasks: (args) => eachTask(args, args[0]?.value === 'run' ? 1 : 0) },
  {
    ...runner,
    names: 'mise',
    runner: { 'exec --': {}, 'x --': {} },
    tasks: (args) => (args[0]?.value === 'run' ? eachTask(args, 1, undefined, /^::: /) : [args]),
    risks: { ...changesSetup, 'inline-code': ['-c -s --command --shell', pastesCode] },
    mayRun: true,
  },
  { names: 'rake', takes: 'tasks', risks: { 'inline-code': '-e -E -p --execute' } },
  { names: 'bundle', runner: { exec: {} } },
  { names: 'gradle gradlew mvn mvnw nx lerna nox invoke composer', takes: 'tasks' },
];

/** Matches the word before a task, a space, and the task. */
const FURTHER_TASK = /^(?!(?:-[CF]|--filter) )\S* [^-=][^=]*$/;

/** The first task is the word at `start`. Each further one, up to `end` or `--`, gives a command of its own. */
function eachTask(args: readonly Word[], start: number, end?: number, further = FURTHER_TASK): (readonly Word[])[] {
  const values = args.map(({ value }) => value.replace(/\s/g, '_'));
  const isTask = (at: number): boolean =>
    at === start || (at > start && further.test(`${values[at - 1]} ${values[at]}`));
  const tasks = args.slice(0, end ?? beforeDashes(values).length).filter((_, at) => isTask(at));
  if (tasks.length < 2 || tasks[0]!.value.startsWith('-')) return [args];
  return tasks.map((task) => [...args.slice(0, start), task]);
}

/** A task's variables and arguments are often pasted into a shell command. */
function pastesCode({ args }: Command): boolean {
  return args.some((arg) => {
    if (/^--?(?:tool)?exec\b|^(?:-f)?-$|=-$|[$`;&\n]/.test(arg)) return true;
    const [, variable, value = ''] = /^([^-=][^=]*)=(.*)$/s.exec(arg) ?? [];
    if (variable === undefined) return false;
    if (!/^\w+$/.test(variable) || /^(?:SHELL|MAKE\w*|CC|CXX)$/.test(variable)) return true;
    return !(/(?:ARGS|FLAGS|OPTS)$/i.test(variable) ? /^[\w .,:/@+=*^-]*$/ : /^[\w.,:/@+=*^-]*$/).test(value);
  });
}
