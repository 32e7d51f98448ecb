// The entry of a workspace's thread. It does one thing at a time, in the order in which it was asked.
import { parentPort, workerData } from 'node:worker_threads';
import { codeOf, messageOf } from '../../common/errors.js';
import { HEARTBEAT_MS } from '../changes/conclude.js';
import type { TypedUndo } from '../commands.js';
import { Recorder, type Workspace } from '../recorder.js';
import { Store } from '../store/store.js';

export type Tasks = Pick<Recorder, 'open' | 'begin' | 'endGap' | 'finish' | 'close' | 'discard'> & {
  undo: typeof undo;
};

export interface TaskMessage {
  readonly name: keyof Tasks;
  readonly args: unknown[];
}

export interface ReplyMessage {
  readonly result?: unknown;
  readonly error?: { readonly message: string; readonly code: string | undefined };
}

const workspace: Workspace = workerData;
const recorder = new Recorder(workspace);
let queue: Promise<void> = Promise.resolve();

async function undo(typed: TypedUndo): Promise<string[]> {
  return (await (await import('../commands.js')).runUndo(new Store(workspace.store), typed)).lines;
}

async function reply({ name, args }: TaskMessage): Promise<ReplyMessage> {
  try {
    return { result: await Reflect.apply(name === 'undo' ? undo : recorder[name], recorder, args) };
  } catch (error) {
    return { error: { message: messageOf(error), code: codeOf(error) } };
  }
}

parentPort!.on('message', (task: TaskMessage) => {
  queue = queue.then(async () => parentPort!.postMessage(await reply(task)));
});
setInterval(() => recorder.heartbeat(), HEARTBEAT_MS);
