// Control groups would be exact, but an ordinary user has none to give out in a container, in WSL or without systemd.
import type { SandboxProcess, Usage } from '../run/backend.js';
import { type Limits, overLimit } from './limits.js';
import { TempSize } from './temp-size.js';

const POLL_MS = 250;
/** While use is below a tenth of the limits, only every fourth look counts the processes. */
const [CALM, CALM_LOOKS] = [0.1, 4];

export interface Limited {
  readonly process: SandboxProcess;
  readonly temp: string;
  /** Ends the command and its jobs. */
  stop(why: string): void;
}

/** Looks at what a session's commands use, and ends the one that uses most of what they have too much of. */
export class Limiter {
  readonly #commands: Set<Limited> = new Set();
  readonly #temps: Map<string, TempSize> = new Map();
  #skips = 0;
  #poll: NodeJS.Timeout | undefined;

  constructor(readonly limits: Limits) {}

  /** Gives the function to call when the command's last process has ended. */
  add(command: Limited): () => void {
    this.#commands.add(command);
    if (!this.#temps.has(command.temp)) this.#temps.set(command.temp, new TempSize(command.temp, this.limits.temp));
    this.#poll ??= setInterval(() => this.#look(), POLL_MS).unref();
    return () => void this.#commands.delete(command);
  }

  #look(): void {
    if (this.#commands.size === 0) this.#poll = void clearInterval(this.#poll);
    if (--this.#skips <= 0) this.#checkProcesses([...this.#commands]);
    for (const [folder, size] of this.#temps) {
      const users = (): Limited[] => [...this.#commands].filter(({ temp }) => temp === folder);
      if (users().length > 0) size.check(() => this.#stopLargest(users(), 'written', 'temp'));
      else if (!size.exists) this.#temps.delete(folder);
    }
  }

  #checkProcesses(all: readonly Limited[]): void {
    const quick = all.map(({ process }) => process.usage(false));
    const total = (usages: readonly Usage[], kind: keyof Usage): number =>
      usages.reduce((sum, usage) => sum + usage[kind], 0);
    if (total(quick, 'processes') > this.limits.processes) this.#stopLargest(all, 'processes', 'processes');
    else if (total(quick, 'memory') > this.limits.memory) {
      const exact = all.map(({ process }) => process.usage(true));
      if (total(exact, 'memory') > this.limits.memory) this.#stopLargest(all, 'memory', 'memory');
    }
    const isCalm = (['processes', 'memory'] as const).every((kind) => total(quick, kind) < this.limits[kind] * CALM);
    this.#skips = isCalm ? CALM_LOOKS : 0;
  }

  #stopLargest(commands: readonly Limited[], measure: keyof Usage, kind: keyof Limits): void {
    const measured = commands.map((command) => ({ command, used: command.process.usage(true)[measure] }));
    const largest = measured.toSorted((first, second) => second.used - first.used)[0]?.command;
    if (largest && this.#commands.delete(largest)) largest.stop(overLimit(kind, this.limits));
  }
}
