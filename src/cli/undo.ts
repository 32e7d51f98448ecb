import { openStore, runUndo } from '../checkpoints/index.js';
import { isUsageError, messageOf } from '../common/errors.js';
import { fail, readArguments } from './arguments.js';

const SYNTAX = {
  usage: 'acp-broker undo [ID] [--cwd DIR] [--dry-run] [-- PATH...]',
  about: `Takes back what a session's calls did from checkpoint ID on, or with no ID the last turn that changed anything.
A file that someone else has changed since stays as it is, unless it is listed as a PATH.
An undo takes a checkpoint first, so it can itself be undone.`,
  flags: {
    cwd: { value: 'DIR', help: 'A folder of the project, where each PATH starts (default: the current one)' },
    'dry-run': { help: 'Say what would be done, and change nothing' },
  },
  words: [0, 1],
} as const;

export async function run(argv: readonly string[]): Promise<number> {
  const split = argv.includes('--') ? argv.indexOf('--') : argv.length;
  const given = readArguments(argv.slice(0, split), SYNTAX);
  if (given === undefined) return 0;
  try {
    const { lines, succeeded } = await runUndo(openStore(), {
      id: given.words[0],
      folder: given.values.cwd ?? currentFolder(),
      paths: argv.slice(split + 1),
      isDryRun: given.values['dry-run'] === true,
      command: 'acp-broker undo',
    });
    process.stdout.write(lines.map((line) => `${line}\n`).join(''));
    return succeeded ? 0 : 1;
  } catch (error) {
    if (isUsageError(error)) throw error;
    return fail(`cannot undo: ${messageOf(error)}`);
  }
}

/** A call may have deleted the folder that the person's shell is in. */
function currentFolder(): string {
  try {
    return process.cwd();
  } catch (error) {
    if (process.env.PWD === undefined) throw error;
    return process.env.PWD;
  }
}
