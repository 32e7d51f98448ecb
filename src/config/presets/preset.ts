import type { Settings } from '../../policy/policy.js';

/** Built-in rules for one kind of routine work. A config takes them in with `extends`. */
export interface Preset {
  readonly name: string;
  /** One line, for a comment in the config. */
  readonly summary: string;
  /** What it approves runs the project's own scripts, tests or hooks, whatever those do. */
  readonly runsProjectCode: boolean;
  /** `auto` chooses it for a project that has a file with such a name, in which `*` is any text. */
  readonly markers?: readonly string[];
  /** Where `auto` has chosen it, confined commands may reach these hosts. */
  readonly registries?: readonly string[];
  /** Each becomes a rule `Bash(...)`. */
  readonly commands: readonly string[];
  /** The same, but only where checkpoints can take them back. */
  readonly withUndo?: readonly string[];
  readonly settings?: Pick<Settings, 'fileCommands' | 'scratchFiles'>;
  /** Commands that it approves, and commands that still ask. The tests run them all through the policy. */
  readonly examples: { readonly approves: readonly string[]; readonly asks: readonly string[] };
}

/** The starts of the names that projects give to the scripts and tasks which build, test, lint and format. */
const ROUTINE_TASKS = [
  'build',
  'check',
  'compile',
  'coverage',
  'e2e',
  'fmt',
  'format',
  'lint',
  'test',
  'tidy',
  'type-check',
  'typecheck',
  'verify',
  'vet',
];

/** For `npm run`, the patterns `npm run test*`, `npm run lint*` and so on. */
export function routineTasks(...runners: readonly string[]): string[] {
  return runners.flatMap((runner) => ROUTINE_TASKS.map((task) => `${runner} ${task}*`));
}

/** Each of the comma-separated commands, with any arguments. */
export function withAnyArguments(commands: string): string[] {
  return commands.split(',').map((command) => `${command.trim()} *`);
}
