import {
  type Checkpoint,
  forgetCheckpoints,
  listCheckpoints,
  openStore,
  showCheckpoint,
  shownPath,
  summaryOf,
} from '../checkpoints/index.js';
import { UsageError } from '../common/errors.js';
import { printable } from '../common/printable.js';
import { readArguments } from './arguments.js';

const SYNTAX = {
  usage: `acp-broker checkpoints [--cwd DIR] [--json]
       acp-broker checkpoints show ID
       acp-broker checkpoints forget ID...`,
  about: `Lists a project's checkpoints, newest first, each with the call that followed and what that call changed.
"show" prints that change as a diff, and "acp-broker undo ID" takes it back.
A checkpoint that holds lost work is never evicted. "forget" gives one up, and frees its space.`,
  flags: {
    cwd: { value: 'DIR', help: 'A folder of the project (default: the current one). With /, all projects' },
    json: { help: 'Print the list as JSON' },
  },
  words: [0, Infinity],
} as const;

export async function run(argv: readonly string[]): Promise<number> {
  const given = readArguments(argv, SYNTAX);
  if (given === undefined) return 0;
  const { cwd = '.', json } = given.values;
  const [verb = 'list', ...ids] = given.words;
  const store = openStore();
  if (verb === 'show') {
    if (ids.length !== 1) throw new UsageError('checkpoints show takes one ID');
    await showCheckpoint(store, ids[0]!, (checkpoint, diff) => {
      print([...describe(checkpoint, false), '']);
      for (const line of diff) print([line]);
    });
  } else if (verb === 'forget') {
    if (ids.length === 0) throw new UsageError('checkpoints forget takes the IDs to forget');
    print((await forgetCheckpoints(store, ids)).map((id) => `Forgot ${id}`));
  } else if (verb !== 'list' || ids.length > 0) {
    throw new UsageError(`checkpoints takes show ID, forget ID or nothing; got "${ids[0] ?? verb}"`);
  } else {
    const isAll = cwd === '/';
    const list = await listCheckpoints(store, isAll ? undefined : cwd);
    if (json) print([JSON.stringify(list.map(asJson))]);
    else
      print(
        list.length > 0 ? list.flatMap((each) => describe(each, isAll)) : ['There are no checkpoints for this folder.'],
      );
  }
  return 0;
}

function describe(checkpoint: Checkpoint, withFolder: boolean): string[] {
  const { id, time, session, cwd, call, kind, after, loss } = checkpoint;
  const heading = [id, new Date(time).toLocaleString('sv'), `session ${session}`, ...(withFolder ? [cwd] : [])];
  const effect = after === undefined ? 'not seen to end' : summaryOf(checkpoint) + (loss ? ' (holds lost work)' : '');
  return [heading.join('  '), `  ${call}`, ...(kind === 'opening' ? [] : [`  ${effect}`])].map(printable);
}

function asJson({ id, time, session, turn, cwd, kind, call, changed, changeCount, loss }: Checkpoint): object {
  return {
    id,
    time: new Date(time).toISOString(),
    session,
    turn,
    cwd,
    kind,
    call,
    changed: changed?.map(({ path, change }) => ({ path: shownPath(path, cwd), change })) ?? null,
    changeCount: changeCount ?? null,
    holdsLostWork: loss !== undefined,
  };
}

function print(lines: readonly string[]): void {
  process.stdout.write(lines.map((line) => `${line}\n`).join(''));
}
