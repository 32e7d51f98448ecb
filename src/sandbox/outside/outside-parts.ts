// Lets the approved parts of a command, such as the `git push` of `npm test && git push`, run outside the sandbox alone.
// The whole command runs confined. There a script stands in for each such program, and has the broker run it.
import { copyFileSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Approval } from '../../authorize/outcome.js';
import { admitOutsideRun, outsideSteps } from '../../authorize/outside-run.js';
import { shellQuote } from '../../common/shell-quote.js';
import { type Alias, baseName, type CommandStep, isKnownWord } from '../../policy/shell/step.js';
import { isPlantable } from '../layout/search-path.js';
import { sessionsFolder } from '../run/session-folder.js';
import { Channel, CLIENT_SCRIPT, type ClientRequest } from '../channel/channel.js';
import { outsideProgram, type OutsideTerms } from './outside-program.js';

/** A path such as `./gradlew`, which bash takes for the name of a function before it takes it for a file. */
const FUNCTION_NAME = /^[\w./@+-]*\/[\w.@+-]+$/;
const NAMES_INPUT = /(^|[=@]|^-\w)-$|stdin|^--with-token$|^(secret|variable|credential)$/;

export class OutsideParts {
  readonly #steps: readonly CommandStep[];
  readonly #channels: Channel[] = [];
  #isClosed = false;

  constructor(
    private readonly approval: Approval,
    private readonly terms: OutsideTerms,
  ) {
    this.#steps = outsideSteps(approval);
  }

  /** Writes the stand-ins to a folder that the command can only read, and gives the shell text that puts them to use. */
  async supply(folder: string): Promise<string> {
    if (this.#steps.length === 0) return '';
    const [bin, client] = [join(folder, 'bin'), join(folder, 'client.sh')];
    const pointer = (index: number): string => join(folder, `channel-${index}`);
    mkdirSync(bin);
    copyFileSync(CLIENT_SCRIPT, client);
    await Promise.all(this.#steps.map((step, index) => this.#offer(step, pointer(index))));

    const functions = [...new Set(this.#steps.map(programOf))].map((program, number) => {
      const lines = [
        '#!/bin/sh',
        ...(/(^|\/)git$/.test(program)
          ? new Set(this.#steps.flatMap(({ aliases = [] }) => aliases.map(spellOut)))
          : []),
        ...this.#steps.flatMap((step, index) =>
          programOf(step) === program ? [branch(step, pointer(index), client)] : [],
        ),
        // Any other use of the program stays confined.
        `bin=${shellQuote(`${bin}:`)}`,
        `PATH=\${PATH%%"$bin"*}\${PATH#*"$bin"} exec ${shellQuote(program)} "$@"`,
      ];
      const path = join(bin, program.includes('/') ? `program-${number}` : program);
      writeFileSync(path, `${lines.join('\n')}\n`, { mode: 0o700 });
      return FUNCTION_NAME.test(program) ? `function ${program} { ${shellQuote(path)} "$@"; }; ` : '';
    });
    return `PATH=${shellQuote(bin)}:$PATH; ${functions.join('')}`;
  }

  /** The command has ended. What it has not started by now stays confined. */
  close(): void {
    this.#isClosed = true;
    for (const channel of this.#channels) if (!channel.isRunning) channel.close();
  }

  /** Opens a channel for one run of a step, and writes the path of its folder to the file `pointer`. */
  async #offer(step: CommandStep, pointer: string): Promise<void> {
    const serve = async (request: ClientRequest): Promise<number> => {
      writeFileSync(pointer, '');
      const { env, folders } = this.terms;
      const isWritable = (path: string): boolean => isPlantable(path, [...folders, sessionsFolder()]);
      const run = admitOutsideRun(this.approval, step, { ...request, home: env.HOME, folders, isWritable });
      const program = outsideProgram(step, run, request, this.terms);
      if (this.terms.repeats) await this.#offer(step, pointer);
      return this.terms.run(program, request);
    };
    const channel = await Channel.open(mkdtempSync(`${pointer}-`), this.terms.trustedPath, serve);
    this.#channels.push(channel);
    if (this.#isClosed) channel.close();
    else writeFileSync(pointer, `${channel.folder}\n`);
  }
}

function programOf({ words }: CommandStep): string {
  return words[0]!.value;
}

/** The line of a stand-in that takes an alias's place. For a script, git would put its own folder before the stand-ins. */
function spellOut({ typed, args = [], script }: Alias): string {
  const name = typed.at(-1)!;
  const words =
    script === undefined
      ? args
      : [...typed.slice(0, -1), '-c', `alias.${name}=!PATH=$ACP_BROKER_PATH; ${script}`, name];
  const then = `export ACP_BROKER_PATH="$PATH" && set -- ${words.map(shellQuote).join(' ')} "$@"`;
  return [...typed.map(hasArgument), `shift ${typed.length}`, then].join(' && ');
}

function hasArgument(value: string, index: number): string {
  return `[ "\${${index + 1}}" = ${shellQuote(value)} ]`;
}

/** One line of a stand-in. It only picks the channel: the broker checks the words itself. */
function branch({ words: [program, ...args] }: CommandStep, pointer: string, client: string): string {
  const firstUnknown = args.findIndex((word) => !isKnownWord(word));
  const known = firstUnknown < 0 ? args : args.slice(0, firstUnknown);
  const tests = [
    `[ $# ${firstUnknown < 0 ? '-eq' : '-ge'} ${known.length} ]`,
    ...known.map(({ value }, index) => hasArgument(value, index)),
    `read -r channel < ${shellQuote(pointer)}`,
  ];
  // The client reads ahead, which would use up the input of a `while read` loop around a program that takes none.
  const takesNoInput = /^(git|gh|glab)$/.test(baseName(program!)) && !args.some(({ value }) => NAMES_INPUT.test(value));
  const input = takesNoInput ? ' < /dev/null' : '';
  return `${tests.join(' && ')} && exec /bin/sh ${shellQuote(client)} "$channel" "$@"${input}`;
}
