// `/undo`, which the broker answers itself.
import type { Session } from '../../acp/session.js';
import { messageOf } from '../../common/errors.js';
import { markdownLine } from '../../common/markdown.js';
import { parseFlags } from '../../config/flags.js';
import type { WorkspaceThread } from './thread.js';

const FLAGS = { 'dry-run': { help: '' } };
export const UNDO_HINT = '[ID] [--dry-run] [-- PATH...]';

/** `input` is what the person typed after the command. Gives the reply. */
export async function answerUndo(
  name: string,
  input: string,
  session: Session,
  thread: WorkspaceThread,
): Promise<string> {
  if (session.turns > 0) return `The agent is still at work. Stop its turn, then type \`/${name}\` again.`;
  try {
    const words = [...input.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
      ([word, double, single]) => double ?? single ?? word,
    );
    const { values, positionals, rest: paths = [] } = parseFlags(words, FLAGS);
    if (positionals.length > 1) throw new Error(`it takes one checkpoint; usage: /${name} ${UNDO_HINT}`);
    const request = { id: positionals[0], paths, isDryRun: values['dry-run'] === true, command: `/${name}` };
    const lines = await thread.run('undo', { ...request, folder: session.cwd, session: session.id });
    // The files go in a block, where no host takes a name for markup. A sentence does not, since a block is not wrapped.
    return lines
      .map((line) => (line.startsWith(' ') ? `  ${line}\n` : `\n${markdownLine(line)}\n\n`))
      .join('')
      .replaceAll(/\n{3,}/g, '\n\n')
      .trimStart();
  } catch (error) {
    return markdownLine(`acp-broker could not undo: ${messageOf(error)}`);
  }
}
