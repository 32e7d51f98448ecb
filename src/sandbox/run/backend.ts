import type { ChildProcess } from 'node:child_process';
import type { Server } from 'node:net';
import type { Cache } from '../layout/job.js';
import type { Address } from '../network/listeners.js';
import type { Launch } from '../planner/messages.js';

/** The file descriptors that a command gets as its stdin, stdout and stderr. */
export type Stdio = readonly [number | 'ignore', number, number];

/** What the system's sandbox needs to know of a session. */
export interface BackendOptions {
  readonly caches: readonly Cache[];
  /** Where the caches are kept between sessions. */
  readonly store: string;
  readonly trustedPath: string;
}

/** The network of a session's commands, where they have one of their own. */
export interface InnerNetwork {
  /** A folder in `/proc` of a process in it. */
  readonly processFolder: string;
  /** Gives a server that listens inside. */
  listen(address: Address): Promise<Server>;
  /** Takes over a server that listens outside, and passes its connections on to that address inside. */
  serve(server: Server, address: Address): Promise<void>;
  stopServing(address: Address): Promise<void>;
}

/** The system's sandbox, for one session: bubblewrap on Linux, Seatbelt on macOS. */
export interface Backend {
  /** A socket that commands can connect to, for the proxy to serve. */
  readonly listener: Server;
  readonly inner?: InnerNetwork;
  readonly caches: readonly Cache[];
  readonly isOpen: boolean;
  /** Starts `program` in a sandbox. Its file descriptor 3 is a socket, whose other end is `child.stdio[3]`. */
  spawn(launch: Launch, program: readonly string[], stdio: Stdio): SandboxProcess;
  /** Guards once more, for the commands that are running, the files that were replaced from outside. */
  renewGuards(): Promise<void>;
  /** Shows what has come to the user's own caches since a command missed it there. */
  refreshCaches?(): Promise<void>;
  /** Ends every process of the session. */
  close(): Promise<void>;
}

/** Of all of a command's processes. `memory` and `written` are bytes. */
export interface Usage {
  readonly processes: number;
  readonly memory: number;
  readonly written: number;
}

export interface SandboxProcess {
  readonly child: ChildProcess;
  /** Call once `program` runs. Throws if the sandbox is not the one that was planned. */
  verify(): Promise<void>;
  /** Whether the command, or a background job that it started, is still running. */
  isRunning(): boolean;
  /** Unless it `isExact`, which is slower, memory that processes share counts for each, and nothing as written. */
  usage(isExact: boolean): Usage;
  /** Makes a protected file that has appeared since the start read-only. */
  guard(path: string): Promise<void>;
  /** Ends the command and all that it started, after a moment to tidy up or `atOnce`. */
  kill(atOnce?: boolean): Promise<void>;
}
